// Package storage reads and writes objects in an S3 bucket or a folder, under one contract.
//
// A fault of one object is an *ObjectError. Passing faults are retried inside the store, so
// every other error means that the run should stop; its message names the cause and the remedy.
package storage

import (
	"cmp"
	"context"
	"log/slog"
	"time"
)

// Object describes a stored object.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
}

// Store is a bucket prefix or a folder. Keys are relative to it, use forward slashes, and are
// never decoded or cleaned. A Store is safe for concurrent use.
type Store interface {
	// Get reads a whole object into the buffer that reserve returns, which must have the length
	// it is given. reserve may block, and may be called again if the object changes between
	// attempts. Its error is returned unchanged.
	Get(ctx context.Context, key string, reserve func(size int64) ([]byte, error)) ([]byte, error)
	// Put stores an object atomically and durably. It keeps no reference to data.
	Put(ctx context.Context, key string, data []byte, contentType string) error
	// Stat describes one object.
	Stat(ctx context.Context, key string) (Object, error)
	// List returns up to limit objects whose keys follow after, in byte order. Fewer than limit
	// means the end. Objects added while a listing is being paged through may be left out.
	List(ctx context.Context, after string, limit int) ([]Object, error)
	// Address is equal for two keys, of this store or another, that name the same object,
	// whether or not it exists. Address("") is the store's root and ends in a slash.
	Address(key string) string
	// Close releases idle connections and memory.
	Close() error
}

// Options configure Open. The zero value reads from AWS with the SDK's usual settings.
type Options struct {
	// Endpoint and Region override AWS_ENDPOINT_URL and AWS_REGION.
	Endpoint, Region string
	// Connections is how many requests are expected at once. Zero means 64.
	Connections int
	// Upload is sent with every S3 Put. Folders ignore it.
	Upload UploadOptions
	// Writable creates a missing folder and checks that files can be made in it.
	Writable bool
	// MayBeMissing opens a folder that does not exist as an empty store, and leaves it unmade.
	MayBeMissing bool
	Retry        RetryOptions
	// Throttle, if set, caps requests and bytes. Give a job's stores the same one.
	Throttle *Throttle
	// OnSlowDown, if set, is called whenever S3 asks for fewer requests.
	OnSlowDown func()
}

// RetryOptions say how long to wait for S3 and whom to tell.
type RetryOptions struct {
	// Patience is how long one request may keep failing. Zero means ten minutes.
	Patience time.Duration
	// Stall is how long a request may move no byte before it is tried again. Zero means 20 seconds.
	Stall time.Duration
	// Log hears of outages and other things the operator should know. Nil is silent.
	Log *slog.Logger
	// OnRetry, if set, is called with each error that will be retried, from many goroutines.
	OnRetry func(err error)
}

// Open checks that a location can be used and returns its store. It fails within seconds instead
// of waiting out an outage, and writes nothing to a bucket.
func Open(ctx context.Context, location Location, options Options) (Store, error) {
	if err := options.Upload.Validate(); err != nil {
		return nil, err
	}
	options.Retry.Log = cmp.Or(options.Retry.Log, slog.New(slog.DiscardHandler))
	if location.Bucket == "" {
		return openFolder(location.Dir, options)
	}
	return openBucket(ctx, location, options)
}
