// Package pipeline downloads originals, makes their versions and uploads them,
// in stages joined by bounded channels:
//
//	feed ──▶ download ──▶ process ──▶ upload ──▶ Task.Done
//
// A fault of one image ends that image only. Any other error ends the run.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/buffer"
)

// Getter reads originals. storage.Store states the contract.
type Getter interface {
	Get(ctx context.Context, key string, reserve func(size int64) ([]byte, error)) ([]byte, error)
}

// Putter stores versions. A version must be durable when Put returns.
type Putter interface {
	Put(ctx context.Context, key string, data []byte, contentType string) error
}

// Processor turns an original into its versions, as imageops.Processor does.
type Processor interface {
	Inspect(data []byte) (imageops.Info, error)
	Process(ctx context.Context, data []byte, versions []imageops.Version) ([]imageops.Output, error)
}

// Guard brackets all decoding of one original, so that a caller can learn
// afterwards which image a dead process was working on. If Enter returns a
// *Failure the image fails, and any other error ends the run.
type Guard interface {
	Enter(ctx context.Context, key string, data []byte) (leave func() error, err error)
}

// Feed passes tasks to submit, which blocks while the pipeline is full. It
// returns when there are no more, or with submit's error.
type Feed func(ctx context.Context, submit func(Task) error) error

// ErrDrained is Run's result when Drain ended it before its feed did.
var ErrDrained = errors.New("stopped before the last image")

// Pipeline is one run of the stages. Its methods are safe for concurrent use.
type Pipeline struct {
	config    Config
	download  *pool
	process   *pool
	upload    *pool
	transfers *budget // originals, from their first byte until they are processed
	pixels    *budget // decoded pixels, then encoded versions until they are stored
	buffers   buffer.Pool
	finished  chan *item
	drain     func()
	draining  chan struct{}
}

// New returns a pipeline that is ready to Run, once.
func New(config Config) *Pipeline {
	config = config.withDefaults()
	// Two budgets, always taken in this order, so that downloads waiting for a
	// processor can never hold the memory that the processor needs.
	transfers := config.Memory / 4
	draining := make(chan struct{})
	return &Pipeline{
		config:    config,
		download:  newPool("download", config.Download, downloadQueue),
		process:   newPool("process", Workers{Min: config.Process, Max: config.Process}, 2*config.Process),
		upload:    newPool("upload", config.Upload, 2*config.Process),
		transfers: newBudget(transfers),
		pixels:    newBudget(config.Memory - transfers),
		finished:  make(chan *item, finishedQueue),
		drain:     sync.OnceFunc(func() { close(draining) }),
		draining:  draining,
	}
}

const (
	downloadQueue = 16
	finishedQueue = 64
	// drainTime keeps a stalled transfer or a huge image from holding up a shutdown.
	drainTime = 10 * time.Second
)

// Run works until feed has no more tasks and all are done. A task that has not
// been given its result by then was cut off, and some of its versions may be stored.
func (p *Pipeline) Run(ctx context.Context, feed Feed) error {
	ctx, abort := context.WithCancelCause(ctx)
	feedCtx, stopFeed := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer abort(nil)
	defer stopFeed(nil)
	helpers.Go(func() { p.awaitDrain(ctx, stopFeed, abort) })
	helpers.Go(func() { tune(ctx, p.download, p.process, p.upload) })

	// Each stage closes the next one's queue. All of them send to finished, and an abort ends them in any order.
	var stages sync.WaitGroup
	start := func(stage func() error, next ...*pool) {
		stages.Go(func() {
			if err := stage(); err != nil {
				abort(err)
			}
			for _, following := range next {
				close(following.queue)
			}
		})
	}
	start(func() error { return p.runFeed(feedCtx, feed) }, p.download)
	start(func() error { return p.download.run(ctx, p.fetch, p.process.queue, p.finished) }, p.process)
	start(func() error { return p.process.run(ctx, p.render, p.upload.queue, p.finished) }, p.upload)
	start(func() error { return p.upload.run(ctx, p.store, p.finished, p.finished) })
	helpers.Go(func() {
		stages.Wait()
		close(p.finished)
	})

	for it := range p.finished {
		p.releaseOriginal(it)
		it.pixels.release()
		if !it.dropped && it.Done != nil {
			it.Done(it.result)
		}
	}
	return cmp.Or(context.Cause(ctx), context.Cause(feedCtx))
}

// Drain stops taking tasks and lets those already downloading finish, for at
// most ten seconds. Run then returns ErrDrained.
func (p *Pipeline) Drain() { p.drain() }

// SlowDown shrinks the transfer pools, for a store that has asked for fewer requests.
func (p *Pipeline) SlowDown() {
	p.download.slowDown.Store(true)
	p.upload.slowDown.Store(true)
}

// Stats describes the download, process and upload stages, in that order.
func (p *Pipeline) Stats() []StageStats {
	return []StageStats{p.download.stats(), p.process.stats(), p.upload.stats()}
}

func (p *Pipeline) runFeed(ctx context.Context, feed Feed) error {
	err := feed(ctx, func(task Task) error {
		return send(ctx, p.download.queue, &item{Task: task})
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Run reports why ctx ended.
	}
	return err
}

func (p *Pipeline) awaitDrain(ctx context.Context, stopFeed, abort context.CancelCauseFunc) {
	select {
	case <-ctx.Done():
		return
	case <-p.draining:
		stopFeed(ErrDrained)
	}
	select {
	case <-ctx.Done():
	case <-time.After(drainTime):
		abort(ErrDrained)
	}
}

func send(ctx context.Context, to chan<- *item, it *item) error {
	select {
	case to <- it:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
