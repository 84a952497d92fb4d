package storage

import (
	"context"
	"errors"
)

type bucket struct{ Store }

func openBucket(context.Context, Location, Options) (Store, error) {
	return nil, errors.New("S3 is not implemented yet")
}

func (b *bucket) statByListing(_ context.Context, keys []string, _ map[string]Object) ([]string, error) {
	return keys, nil
}

// Setting is an upload option, by its name in the job file, that the object at Key has.
type Setting struct{ Name, Value, Key string }

// DroppedSettings reports what replacing the keys would drop. A folder has no such settings.
func DroppedSettings(context.Context, Store, []string) ([]Setting, error) { return nil, nil }
