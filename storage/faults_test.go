package storage_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprint/reprint/internal/retry"
	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
	"github.com/reprint/reprint/storage"
)

// faulty opens a store behind a proxy. The store keeps its settings, so the test can then be
// run beside others, as TestFaults does.
func faulty(t *testing.T, bucket *testenv.Bucket, options storage.Options) (storage.Store, *faultproxy.Proxy) {
	t.Helper()
	proxy := bucket.Proxy(7)
	bucket.Setenv()
	return open(t, bucket.URL(), options), proxy
}

// TestFaults spends its time in backoff, so it runs its cases at once.
func TestFaults(t *testing.T) {
	cases := map[string]func(*testing.T){
		"storm over http":     storm(t, testenv.S3(t)),
		"storm over https":    storm(t, testenv.S3OverHTTPS(t)),
		"a proxy's own 404":   foreign404(t),
		"outage":              outage(t),
		"slow reader":         slowReader(t),
		"slow server":         slowServer(t),
		"cap on requests":     throttled(t, storage.NewThrottle(0.5, 0)),
		"cap on bytes":        throttled(t, storage.NewThrottle(0, 1000)),
		"one key answers 500": oneBadKey(t, faultproxy.InternalError),
		"one key is cut":      oneBadKey(t, faultproxy.Cut),
		"one key is slowed":   notOneKeysFault(t, faultproxy.SlowDown, "bad"),
		"all keys answer 500": notOneKeysFault(t, faultproxy.InternalError, ""),
	}
	var group errgroup.Group
	for name, run := range cases {
		group.Go(func() error {
			t.Run(name, run)
			return nil
		})
	}
	must(t, group.Wait())
}

func storm(t *testing.T, bucket *testenv.Bucket) func(*testing.T) {
	var slowDowns, stalls atomic.Int64
	store, proxy := faulty(t, bucket, storage.Options{
		OnSlowDown: func() { slowDowns.Add(1) },
		Retry: storage.RetryOptions{Stall: 500 * time.Millisecond, OnRetry: func(err error) {
			if strings.Contains(err.Error(), "stalled") {
				stalls.Add(1)
			}
		}},
	})
	return func(t *testing.T) {
		proxy.SetFaults(faultproxy.Faults{Fail: 0.2, Cut: 0.08, Stall: 0.04})
		var group errgroup.Group
		for i := range 40 {
			group.Go(func() error {
				key, want := fmt.Sprint("key ", i), noise(50_000+i)
				putErr := store.Put(t.Context(), key, want, "")
				got, getErr := store.Get(t.Context(), key, allocate)
				object, statErr := store.Stat(t.Context(), key)
				page, listErr := store.List(t.Context(), "", 1)
				if !bytes.Equal(got, want) || object.Size != int64(len(want)) || len(page) != 1 {
					t.Errorf("%s: read %d bytes, %+v, listed %v", key, len(got), object, page)
				}
				return errors.Join(putErr, getErr, statErr, listErr)
			})
		}
		must(t, group.Wait())
		if slowDowns.Load() == 0 || stalls.Load() == 0 {
			t.Errorf("heard of %d SlowDowns and %d stalls", slowDowns.Load(), stalls.Load())
		}
	}
}

// logLines passes on each line of a log.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func outage(t *testing.T) func(*testing.T) {
	lines := make(logLines, 10)
	store, proxy := faulty(t, testenv.S3(t), storage.Options{Retry: storage.RetryOptions{Log: slog.New(slog.NewTextHandler(lines, nil))}})
	return func(t *testing.T) {
		proxy.SetOutage(true)
		done := make(chan error, 1)
		go func() { done <- store.Put(t.Context(), "a", nil, "") }()
		select {
		case err := <-done:
			t.Fatalf("Put did not wait: %v", err)
		case first := <-lines:
			proxy.SetOutage(false)
			must(t, <-done)
			if second := <-lines; !strings.Contains(first, "unavailable") || !strings.Contains(second, "back") {
				t.Errorf("logged %s%s", first, second)
			}
		}
	}
}

func foreign404(t *testing.T) func(*testing.T) {
	store, proxy := faulty(t, testenv.S3(t), storage.Options{})
	return func(t *testing.T) {
		var requests atomic.Int64
		proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
			switch requests.Add(1) % 3 {
			case 1:
				http.NotFound(w, r)
			case 2:
				http.Error(w, "<html><h1>Not Found</h1><hr>nginx</html>", http.StatusNotFound)
			default:
				return faultproxy.Pass
			}
			return faultproxy.Answered
		})
		must(t, store.Put(t.Context(), "a", []byte("a"), ""))
		_, err := store.Get(t.Context(), "a", allocate)
		must(t, err)
		_, err = store.Get(t.Context(), "absent", allocate)
		wantKind(t, err, storage.Missing)
	}
}

func slowReader(t *testing.T) func(*testing.T) {
	bucket := testenv.S3(t)
	bucket.Put("a", noise(1<<20))
	store, proxy := faulty(t, bucket, storage.Options{Retry: storage.RetryOptions{Stall: 3 * time.Second}})
	return func(t *testing.T) {
		_, err := store.Get(t.Context(), "a", func(size int64) ([]byte, error) {
			time.Sleep(4 * time.Second)
			return allocate(size)
		})
		if gets := proxy.Count(http.MethodGet, "a"); err != nil || gets != 1 {
			t.Errorf("waiting for memory cost %d requests: %v", gets, err)
		}
	}
}

func slowServer(t *testing.T) func(*testing.T) {
	store, proxy := faulty(t, testenv.S3(t), storage.Options{Retry: storage.RetryOptions{Stall: 3 * time.Second}})
	return func(t *testing.T) {
		proxy.SetHook(func(w http.ResponseWriter, _ *http.Request) faultproxy.Fault {
			w.Header().Set("Content-Length", "40")
			for range 40 {
				_, _ = w.Write([]byte{1})
				_ = http.NewResponseController(w).Flush()
				time.Sleep(100 * time.Millisecond)
			}
			return faultproxy.Answered
		})
		_, err := store.Get(t.Context(), "a", allocate)
		if gets := proxy.Count(http.MethodGet, "a"); err != nil || gets != 1 {
			t.Errorf("a slow but steady download cost %d requests: %v", gets, err)
		}
	}
}

// readAfflicted reads a good key, and then a bad one while keys with the prefix have the fault.
func readAfflicted(t *testing.T, fault faultproxy.Fault, prefix string, patience time.Duration) func() error {
	store, proxy := faulty(t, testenv.S3(t), storage.Options{Retry: storage.RetryOptions{Patience: patience}})
	fill(t, store, "good", "bad")
	_, err := store.Get(t.Context(), "good", allocate)
	must(t, err)
	proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if strings.HasPrefix(faultproxy.Key(r), prefix) {
			return fault
		}
		return faultproxy.Pass
	})
	return func() error {
		_, err := store.Get(t.Context(), "bad", allocate)
		return err
	}
}

func oneBadKey(t *testing.T, fault faultproxy.Fault) func(*testing.T) {
	read := readAfflicted(t, fault, "bad", time.Minute)
	return func(t *testing.T) { wantKind(t, read(), storage.Unreadable) }
}

func notOneKeysFault(t *testing.T, fault faultproxy.Fault, prefix string) func(*testing.T) {
	read := readAfflicted(t, fault, prefix, 12*time.Second) // time enough for ten retries
	return func(t *testing.T) {
		if outage, ok := errors.AsType[*retry.OutageError](read()); !ok {
			t.Errorf("got %v, want an outage", outage)
		}
	}
}
