package retry_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprint/reprint/internal/retry"
)

var errAway = errors.New("away")

func isAway(err error) bool { return errors.Is(err, errAway) }

func awayUntil(end time.Time) func(context.Context) error {
	return func(context.Context) error {
		if time.Now().Before(end) {
			return errAway
		}
		return nil
	}
}

func TestEachOutageIsAnnouncedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		retrier := retry.New("S3", retry.Policy{Log: slog.New(slog.NewTextHandler(&log, nil))}, isAway)
		for _, length := range []time.Duration{time.Minute, 500 * time.Millisecond, 9 * time.Minute} {
			end := time.Now().Add(length)
			var requests sync.WaitGroup
			for range 50 {
				requests.Go(func() {
					if err := retrier.Do(t.Context(), awayUntil(end)); err != nil {
						t.Error(err)
					}
				})
			}
			requests.Wait()
			if late := time.Since(end); late > 4*time.Second {
				t.Errorf("went on %s after the outage", late)
			}
		}
		if text := log.String(); strings.Count(text, "S3 is unavailable") != 2 || strings.Count(text, "S3 is back") != 2 {
			t.Errorf("two outages and a blip logged:\n%s", text)
		}
	})
}

func TestPatienceEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		retries := 0
		retrier := retry.New("S3", retry.Policy{OnRetry: func(error) { retries++ }}, isAway)
		err := retrier.Do(t.Context(), awayUntil(time.Now().Add(time.Hour)))
		outage, ok := errors.AsType[*retry.OutageError](err)
		if !ok || outage.Waited != retry.DefaultPatience || !errors.Is(err, errAway) || retries == 0 {
			t.Errorf("got %v after %d retries", err, retries)
		}
	})
}

func TestCancellingEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Minute, cancel)
		began := time.Now()
		err := retry.New("S3", retry.Policy{}, isAway).Do(ctx, awayUntil(began.Add(time.Hour)))
		if !errors.Is(err, context.Canceled) || time.Since(began) != time.Minute {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}

func TestLastingErrorIsNotRetried(t *testing.T) {
	calls, lasting := 0, errors.New("lasting")
	err := retry.New("S3", retry.Policy{}, isAway).Do(t.Context(), func(context.Context) error {
		calls++
		return lasting
	})
	if !errors.Is(err, lasting) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}
