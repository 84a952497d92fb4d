package pipeline

import "context"

// Discard is a Putter that stores nothing, for a caller that wants only the results.
type Discard struct{}

// Put implements Putter.
func (Discard) Put(context.Context, string, []byte, string) error { return nil }
