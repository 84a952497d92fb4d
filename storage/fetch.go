package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Fetch opens a file for reading, at any size. file is the file's own location: a path, or a bucket
// with the whole key as its prefix. An object is first copied to a temporary file that has no name.
func Fetch(ctx context.Context, file Location, options Options) (*os.File, error) {
	if file.Bucket == "" {
		return os.Open(file.Dir)
	}
	store, err := Open(ctx, Location{Bucket: file.Bucket}, options)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	b, ok := store.(*bucket)
	if !ok {
		return nil, fmt.Errorf("%s opened as %T", file, store)
	}
	local, err := Scratch()
	if err != nil {
		return nil, err
	}
	if err = b.copyTo(ctx, file.Prefix, local); err == nil {
		_, err = local.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, local.Close())
	}
	return local, nil
}

// Scratch returns a temporary file that is gone when it is closed, or the process dies.
func Scratch() (*os.File, error) {
	file, err := os.CreateTemp("", "reprint-")
	if err != nil {
		return nil, fmt.Errorf("%w; point TMPDIR at a writable folder", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (b *bucket) copyTo(ctx context.Context, key string, local *os.File) error {
	full, err := b.fullKey(key)
	if err != nil {
		return err
	}
	var diskErr error
	err = b.send(ctx, request{action: getObject, key: key, attempt: func(ctx context.Context) error {
		out, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: full})
		if err != nil {
			return err
		}
		defer out.Body.Close()
		size, err := io.Copy(io.NewOffsetWriter(local, 0), out.Body)
		if _, onDisk := errors.AsType[*fs.PathError](err); err != nil && !onDisk {
			return fmt.Errorf("%w: %w", errCutBody, err)
		}
		diskErr = errors.Join(err, local.Truncate(size))
		return nil
	}})
	if diskErr != nil {
		return fmt.Errorf("%w; point TMPDIR at a folder with room", diskErr)
	}
	return err
}
