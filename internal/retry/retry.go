// Package retry waits out the failures of a remote service.
package retry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"
)

// DefaultPatience is how long a request is retried unless a Policy says otherwise.
const DefaultPatience = 10 * time.Minute

const (
	firstPause   = 25 * time.Millisecond
	longestPause = 2 * time.Second
	// A request that has failed for this long has met an outage, not bad luck.
	outageAfter = 2 * time.Second
)

// Policy says how long to wait for a service and whom to tell.
type Policy struct {
	// Patience is how long one request may keep failing. Zero means DefaultPatience.
	Patience time.Duration
	// Log hears when an outage begins and ends. Nil is silent.
	Log *slog.Logger
	// OnRetry, if set, is called with each error that will be retried, from many goroutines.
	OnRetry func(err error)
}

// OutageError reports a service that stayed away for longer than the policy's patience.
type OutageError struct {
	Service string
	Waited  time.Duration
	Err     error // the last failure
}

func (e *OutageError) Error() string {
	return fmt.Sprintf("%s has been unavailable for %s; run the same command again when it is back: %v",
		e.Service, e.Waited.Round(100*time.Millisecond), e.Err)
}

func (e *OutageError) Unwrap() error { return e.Err }

// Retrier repeats the requests of one service. It is safe for concurrent use.
type Retrier struct {
	service   string
	policy    Policy
	transient func(error) bool

	mu      sync.Mutex
	waiting int       // requests held up by the current outage
	since   time.Time // when that outage began
}

// New returns a Retrier that repeats requests whose error transient accepts.
func New(service string, policy Policy, transient func(error) bool) *Retrier {
	policy.Patience = cmp.Or(policy.Patience, DefaultPatience)
	policy.Log = cmp.Or(policy.Log, slog.New(slog.DiscardHandler))
	return &Retrier{service: service, policy: policy, transient: transient}
}

// Do calls request until it succeeds or fails for good, and returns that result unchanged.
// It returns the context's error if ctx ends first, and an *OutageError if patience does.
func (r *Retrier) Do(ctx context.Context, request func(ctx context.Context) error) error {
	err := request(ctx)
	if err == nil || !r.transient(err) {
		return err
	}
	began := time.Now()
	pauses := backoff.ExponentialBackOff{
		InitialInterval: firstPause, MaxInterval: longestPause, Multiplier: 2, RandomizationFactor: 0.5,
	}
	var waiting, answered bool
	defer func() {
		if waiting {
			r.leaveOutage(answered)
		}
	}()
	for ctx.Err() == nil {
		waited := time.Since(began)
		if waited >= r.policy.Patience {
			return &OutageError{Service: r.service, Waited: waited, Err: err}
		}
		if !waiting && waited >= outageAfter {
			waiting = true
			r.joinOutage(began, err)
		}
		if r.policy.OnRetry != nil {
			r.policy.OnRetry(err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(pauses.NextBackOff(), r.policy.Patience-waited)):
		}
		if err = request(ctx); err == nil || !r.transient(err) {
			answered = ctx.Err() == nil
			return err
		}
	}
	return ctx.Err()
}

func (r *Retrier) joinOutage(began time.Time, cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting++; r.waiting == 1 {
		r.since = began
		r.policy.Log.Warn(fmt.Sprintf("%s is unavailable; waiting up to %s for it", r.service, r.policy.Patience),
			"cause", cause)
	}
}

func (r *Retrier) leaveOutage(answered bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting--; r.waiting == 0 && answered {
		r.policy.Log.Info(fmt.Sprintf("%s is back after %s", r.service, time.Since(r.since).Round(time.Second)))
	}
}
