package storage

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// statWorkers is how many keys are looked up at once.
const statWorkers = 32

// StatMany returns those of the keys that exist. On S3 it uses listings while they cost less than
// a request per key, so it suits a few thousand keys that mostly lie near each other.
// A key that the store cannot hold, or will not describe, counts as absent.
func StatMany(ctx context.Context, store Store, keys []string) (map[string]Object, error) {
	rest := slices.Compact(slices.Sorted(slices.Values(keys)))
	found := make(map[string]Object, len(rest))
	if b, ok := store.(*bucket); ok {
		var err error
		if rest, err = b.statByListing(ctx, rest, found); err != nil {
			return nil, err
		}
	}
	var mu sync.Mutex
	err := forEachKey(ctx, rest, func(ctx context.Context, key string) error {
		object, err := store.Stat(ctx, key)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			found[key] = object
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// forEachKey visits keys concurrently, and stops at the first error that is not one object's fault.
func forEachKey(ctx context.Context, keys []string, visit func(ctx context.Context, key string) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(statWorkers)
	for _, key := range keys {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			if err := visit(groupCtx, key); kindOf(err) == "" {
				return err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
