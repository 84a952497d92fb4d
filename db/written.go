package db

import (
	"context"
	"slices"
	"strings"
)

// listSize keeps a statement well under both databases' limits on parameters.
const listSize = 500

// Written is the record of which files in a destination are reprint's own.
// All jobs that share the state share it, so none takes another's versions for originals.
type Written struct{ state State }

// Written returns the record of one destination.
func (s *State) Written(destination string) *Written {
	w := &Written{state: *s}
	w.state.job = destination
	return w
}

// Among returns those of the keys that are recorded.
func (w *Written) Among(ctx context.Context, keys []string) (map[string]bool, error) {
	var written []string
	for chunk := range slices.Chunk(keys, listSize) {
		list, args := inList(chunk)
		found, err := query(ctx, &w.state, oneText, "SELECT version_key FROM reprint.written WHERE destination = $1 AND version_key IN "+list, args...)
		if err != nil {
			return nil, err
		}
		written = append(written, found...)
	}
	return setOf(written), nil
}

// Add records keys, and must come before they are written.
func (w *Written) Add(ctx context.Context, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return w.state.write(ctx, func(t tx) error {
		for chunk := range slices.Chunk(keys, listSize) {
			list, args := inList(chunk)
			values := "($1, " + strings.ReplaceAll(list[1:], ", ", "), ($1, ")
			if err := t.exec("INSERT INTO reprint.written (destination, version_key) VALUES "+values+" ON CONFLICT DO NOTHING", args...); err != nil {
				return err
			}
		}
		return nil
	})
}
