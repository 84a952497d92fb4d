package storage_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/storage"
)

// The clock in these tests is simulated, so the times are exact.
func TestThrottleIsSharedByStores(t *testing.T) {
	cases := map[string]struct {
		requests float64
		bytes    int64
		want     time.Duration
	}{
		"no cap":            {want: 0},
		"requests":          {requests: 2, want: 9500 * time.Millisecond}, // 20, of which the first is free
		"bytes":             {bytes: 1000, want: 99900 * time.Millisecond},
		"the tighter holds": {requests: 2, bytes: 1_000_000, want: 9500 * time.Millisecond},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				options := storage.Options{Throttle: storage.NewThrottle(c.requests, c.bytes)}
				from, to := open(t, dir, options), open(t, dir, options)
				began := time.Now()
				for range 10 {
					must(t, to.Put(t.Context(), "a", make([]byte, 5000), ""))
					_, err := from.Get(t.Context(), "a", allocate)
					must(t, err)
				}
				if took := time.Since(began).Round(time.Millisecond); took != c.want {
					t.Errorf("took %s, want %s", took, c.want)
				}
			})
		})
	}
}

func TestThrottleYieldsToCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := open(t, t.TempDir(), storage.Options{Throttle: storage.NewThrottle(0, 1)})
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if err := store.Put(ctx, "a", make([]byte, 1<<20), ""); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

// throttled makes each request wait for longer than its stall limit.
func throttled(t *testing.T, throttle *storage.Throttle) func(*testing.T) {
	const stall = 1500 * time.Millisecond
	store, proxy := faulty(t, testenv.S3(t), storage.Options{Throttle: throttle, Retry: storage.RetryOptions{Stall: stall}})
	return func(t *testing.T) {
		began := time.Now()
		must(t, store.Put(t.Context(), "a", make([]byte, 2000), ""))
		_, err := store.Get(t.Context(), "a", allocate)
		must(t, err)
		if took := time.Since(began); took < stall {
			t.Errorf("the cap let both requests through in %s", took)
		}
		if puts, gets := proxy.Count(http.MethodPut, "a"), proxy.Count(http.MethodGet, "a"); puts != 1 || gets != 1 {
			t.Errorf("waiting for the cap cost %d PUTs and %d GETs", puts, gets)
		}
	}
}
