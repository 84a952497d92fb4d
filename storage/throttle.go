package storage

import (
	"context"

	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// Throttle caps the traffic of all the stores that share it. A nil Throttle caps nothing.
//
// An object waits for all its bytes and then moves at full speed, since servers hang up on a
// trickle. The cap on bytes thus holds on average, and is passed for one object at a time.
type Throttle struct{ requests, bytes *allowance }

// NewThrottle returns caps on requests, retries included, and on the bytes of objects read and
// written. Zero is no cap.
func NewThrottle(requestsPerSecond float64, bytesPerSecond int64) *Throttle {
	return &Throttle{requests: newAllowance(requestsPerSecond), bytes: newAllowance(float64(bytesPerSecond))}
}

func (t *Throttle) awaitRequest(ctx context.Context) error {
	if t == nil {
		return ctx.Err()
	}
	return t.requests.await(ctx, 1)
}

func (t *Throttle) awaitBytes(ctx context.Context, n int) error {
	if t == nil {
		return ctx.Err()
	}
	return t.bytes.await(ctx, n)
}

// paceRequests holds each S3 request before it is signed and before its stall clock starts.
func (t *Throttle) paceRequests(stack *middleware.Stack) error {
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Throttle",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (
			middleware.InitializeOutput, middleware.Metadata, error,
		) {
			if err := t.awaitRequest(ctx); err != nil {
				return middleware.InitializeOutput{}, middleware.Metadata{}, err
			}
			return next.HandleInitialize(ctx, in)
		}), middleware.Before)
}

// allowance is a rate that serves its callers whole and in turn. Nil is unlimited.
type allowance struct {
	limiter *rate.Limiter
	turn    *semaphore.Weighted
}

func newAllowance(perSecond float64) *allowance {
	if perSecond <= 0 {
		return nil
	}
	burst := max(1, int(min(perSecond/10, 1<<30)))
	return &allowance{limiter: rate.NewLimiter(rate.Limit(perSecond), burst), turn: semaphore.NewWeighted(1)}
}

func (a *allowance) await(ctx context.Context, n int) error {
	if a == nil {
		return ctx.Err()
	}
	if err := a.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.turn.Release(1)
	for ; n > 0; n -= a.limiter.Burst() {
		if err := a.limiter.WaitN(ctx, min(n, a.limiter.Burst())); err != nil {
			return err
		}
	}
	return nil
}
