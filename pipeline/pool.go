package pipeline

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// startWorkers covers S3's usual latency before the first measurement is in.
const startWorkers = 32

// pool runs one stage on a number of workers that may change while it runs.
type pool struct {
	name   string
	bounds Workers
	queue  chan *item

	mu      sync.Mutex
	resized *sync.Cond
	size    int
	closing bool
	load    float64

	working  atomic.Int64 // workers waiting neither for a queue nor for memory
	images   atomic.Int64
	bytes    atomic.Int64
	busy     atomic.Int64 // nanoseconds
	slowDown atomic.Bool
}

func newPool(name string, bounds Workers, queue int) *pool {
	bounds.Min = max(bounds.Min, 1)
	bounds.Max = max(bounds.Max, bounds.Min)
	p := &pool{name: name, bounds: bounds, queue: make(chan *item, queue)}
	p.resized = sync.NewCond(&p.mu)
	p.resize(cmp.Or(bounds.Start, startWorkers))
	return p
}

// run passes each queued item through work and on to next, or to finished if it goes no further.
func (p *pool) run(ctx context.Context, work func(context.Context, *item) error, next, finished chan<- *item) error {
	workers, workCtx := errgroup.WithContext(ctx)
	for worker := range p.bounds.Max {
		workers.Go(func() error {
			defer p.wakeAll()
			for p.awaitTurn(worker) {
				var it *item
				select {
				case it = <-p.queue:
				case <-workCtx.Done():
				}
				if it == nil {
					return nil
				}
				if err := p.timed(workCtx, work, it); err != nil {
					return err
				}
				to := next
				if it.dropped || it.result.Failure != nil {
					to = finished
				}
				if err := send(workCtx, to, it); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// timed does one item's work, and returns only the errors that end the run.
func (p *pool) timed(ctx context.Context, work func(context.Context, *item) error, it *item) error {
	start := time.Now()
	it.waited = 0
	p.working.Add(1)
	err := work(ctx, it)
	p.working.Add(-1)
	p.busy.Add(int64(time.Since(start) - it.waited))
	p.images.Add(1)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err() // Whatever a cancelled step reports, the image is not to blame.
	}
	if it.result.Failure = AsFailure(err); it.result.Failure == nil {
		return err
	}
	it.result.Outputs = nil
	return nil
}

// reserve takes memory for an item without counting the wait as work.
func (p *pool) reserve(ctx context.Context, it *item, from *budget, n int64) (reservation, error) {
	start := time.Now()
	p.working.Add(-1)
	held, err := from.reserve(ctx, n)
	p.working.Add(1)
	it.waited += time.Since(start)
	return held, err
}

// awaitTurn parks a worker that the pool's size leaves out. It is false once the stage is ending.
func (p *pool) awaitTurn(worker int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for worker >= p.size && !p.closing {
		p.resized.Wait()
	}
	return !p.closing
}

// wakeAll sends parked workers home. A worker leaves only when the queue is spent or the run has failed.
func (p *pool) wakeAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closing = true
	p.resized.Broadcast()
}

// resize keeps within the bounds.
func (p *pool) resize(size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size = min(max(size, p.bounds.Min), p.bounds.Max); size != p.size {
		p.size = size
		p.resized.Broadcast()
	}
}

// sample folds the present moment into the pool's load.
func (p *pool) sample() (working, size int) {
	const smoothing = 0.02
	p.mu.Lock()
	defer p.mu.Unlock()
	working = min(int(p.working.Load()), p.size)
	p.load += smoothing * (float64(working)/float64(p.size) - p.load)
	return working, p.size
}

func (p *pool) stats() StageStats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return StageStats{
		Name: p.name, Workers: p.size, Queued: len(p.queue), Load: p.load,
		Images: p.images.Load(), Bytes: p.bytes.Load(), Busy: time.Duration(p.busy.Load()),
	}
}
