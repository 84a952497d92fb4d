package pipeline

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/reprint/reprint/imageops"
)

// stopGrace is how long a cancelled codec has to return before it is left behind.
const stopGrace = time.Second

// render is the process stage.
func (p *Pipeline) render(ctx context.Context, it *item) error {
	defer p.releaseOriginal(it)
	if p.config.Guard == nil {
		return p.makeVersions(ctx, it)
	}
	leave, err := p.config.Guard.Enter(ctx, it.Original, it.original)
	if err != nil {
		return err
	}
	err = p.makeVersions(ctx, it)
	if leaveErr := leave(); leaveErr != nil {
		return leaveErr
	}
	return err
}

func (p *Pipeline) makeVersions(ctx context.Context, it *item) error {
	data := it.original
	versions := make([]imageops.Version, len(it.Targets))
	for i, target := range it.Targets {
		versions[i] = target.Version
	}
	need, err := contain(ctx, p.config.ImageTimeout, it, func(context.Context) (int64, error) {
		info, err := p.config.Processor.Inspect(data)
		if err != nil {
			return 0, err
		}
		return info.Memory(versions), nil
	})
	if err != nil {
		return err
	}
	if it.pixels, err = p.process.reserve(ctx, it, p.pixels, need); err != nil {
		return err
	}
	it.result.Outputs, err = contain(ctx, p.config.ImageTimeout, it, func(ctx context.Context) ([]imageops.Output, error) {
		return p.config.Processor.Process(ctx, data, versions)
	})
	if need > p.pixels.size/4 {
		// The next holder of these bytes may be a C codec, which cannot use Go's garbage.
		debug.FreeOSMemory()
	}
	var encoded int64
	for _, output := range it.result.Outputs {
		encoded += int64(cap(output.Data))
	}
	it.pixels.shrinkTo(encoded)
	return err
}

// contain runs a codec so that neither a panic nor an endless loop in it costs more than the image.
func contain[T any](ctx context.Context, limit time.Duration, it *item, work func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if panicked := recover(); panicked != nil {
				done <- outcome{err: &Failure{Cause: Crash, Err: fmt.Errorf("processing it panicked: %v", panicked)}}
			}
		}()
		value, err := work(ctx)
		done <- outcome{value, err}
	}()

	result, finished := await(ctx, limit, done)
	overdue := !finished && ctx.Err() == nil
	if !finished {
		cancel()
		select {
		case result = <-done:
		case <-time.After(stopGrace):
			it.original = nil // The codec is still reading it, so it must not be reused.
			result.err = ctx.Err()
		}
	}
	switch {
	case result.err == nil:
	case overdue:
		result.err = &Failure{Cause: Timeout, Err: fmt.Errorf("not processed within %s; raise limits.image_time to wait longer", limit)}
	case AsFailure(result.err) == nil:
		// A codec does no I/O, so even an error that it did not foresee is about this image.
		result.err = &Failure{Cause: Cause(imageops.Corrupt), Err: result.err}
	}
	return result.value, result.err
}

// await counts its limit in ticks, which a frozen process misses, so that no image is blamed for a pause.
func await[T any](ctx context.Context, limit time.Duration, done <-chan T) (result T, finished bool) {
	const ticks = 10
	ticker := time.NewTicker(max(limit/ticks, 1))
	defer ticker.Stop()
	for range ticks {
		select {
		case result = <-done:
			return result, true
		case <-ctx.Done():
			return result, false
		case <-ticker.C:
		}
	}
	return result, false
}
