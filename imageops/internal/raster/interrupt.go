package raster

import (
	"context"
	"io"
)

// Interruptible fails reads once ctx ends, which stops a decoder that takes no context.
func Interruptible(ctx context.Context, r io.Reader) io.Reader {
	return stream(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return r.Read(p)
	})
}

// InterruptibleWriter does the same for an encoder.
func InterruptibleWriter(ctx context.Context, w io.Writer) io.Writer {
	return stream(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return w.Write(p)
	})
}

// stream makes a function into a Reader or a Writer.
type stream func(p []byte) (int, error)

func (s stream) Read(p []byte) (int, error)  { return s(p) }
func (s stream) Write(p []byte) (int, error) { return s(p) }
