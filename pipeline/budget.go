package pipeline

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// budget shares out bytes, first come first served.
type budget struct {
	size  int64
	bytes *semaphore.Weighted
}

func newBudget(size int64) *budget {
	return &budget{size: size, bytes: semaphore.NewWeighted(size)}
}

// reserve waits for n bytes. A request above the whole budget takes all of it.
func (b *budget) reserve(ctx context.Context, n int64) (reservation, error) {
	n = min(n, b.size)
	if err := b.bytes.Acquire(ctx, n); err != nil {
		return reservation{}, err
	}
	return reservation{budget: b, held: n}, nil
}

// reservation is a held part of a budget. Its zero value holds nothing.
type reservation struct {
	budget *budget
	held   int64
}

func (r *reservation) shrinkTo(n int64) {
	if n < r.held {
		r.budget.bytes.Release(r.held - n)
		r.held = n
	}
}

func (r *reservation) release() { r.shrinkTo(0) }
