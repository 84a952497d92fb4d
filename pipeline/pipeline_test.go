package pipeline_test

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

func fixed(n int) pipeline.Workers { return pipeline.Workers{Min: n, Max: n} }

var errMissing = &storage.ObjectError{Kind: storage.Missing, Err: storage.ErrNotFound}

func TestEveryTaskEndsOnceInAnyOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		jitter := func(stage uint64) hook {
			return func(ctx context.Context, task int) error {
				return sleep(ctx, time.Duration(rand.New(rand.NewPCG(stage, uint64(task))).IntN(50))*time.Millisecond)
			}
		}
		r := rig{Process: 4, get: jitter(1), process: jitter(2), put: jitter(3)}
		r.run(t, 1000)
		if len(r.failures()) > 0 || len(r.stored) != 2000 {
			t.Errorf("stored %d versions, with the failures %v", len(r.stored), r.failures())
		}
	})
}

func TestAnEmptyFeedEnds(t *testing.T) { new(rig).run(t, 0) }

func TestOneImagesFaultEndsOnlyThatImage(t *testing.T) {
	cases := map[string]struct {
		rig  *rig
		want pipeline.Cause
		says string
	}{
		"missing":     {&rig{get: only(3, fails(errMissing))}, "missing", "no such object"},
		"unsupported": {&rig{process: only(3, fails(&imageops.Error{Kind: imageops.Unsupported, Message: "a PDF"}))}, "unsupported", "a PDF"},
		"unforeseen":  {&rig{process: only(3, fails(errors.New("odd")))}, "corrupt", "odd"},
		"panic":       {&rig{process: only(3, func(context.Context, int) error { panic("boom") })}, pipeline.Crash, "boom"},
		"slow":        {&rig{process: only(3, takes(time.Hour))}, pipeline.Timeout, "limits.image_time"},
		"bad key":     {&rig{put: only(3, fails(&storage.ObjectError{Kind: storage.BadKey, Err: errors.New("too long")}))}, "bad-key", "too long"},
		"too large": {&rig{size: func(task int) int64 {
			return map[bool]int64{true: pipeline.DefaultMaxOriginalSize + 1, false: 100}[task == 3]
		}}, pipeline.TooLarge, "limits.file_size"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.rig.Download, c.rig.Process, c.rig.Upload = fixed(1), 1, fixed(1) // so the same worker must go on
				c.rig.run(t, 10)
				if got := c.rig.failures(); !maps.Equal(got, map[int]pipeline.Cause{3: c.want}) {
					t.Fatalf("the failures are %v", got)
				}
				if result := c.rig.results[3]; !strings.Contains(result.Failure.Error(), c.says) || result.Outputs != nil {
					t.Errorf("the result is %+v", result)
				}
			})
		})
	}
}

func TestTheTimeLimitFreesAWorkerFromACodecThatIgnoresIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		defer close(stuck)
		r := rig{
			Process: 1, ImageTimeout: time.Second,
			process: only(0, func(context.Context, int) error { <-stuck; return nil }),
		}
		r.run(t, 5)
		if got := r.failures(); !maps.Equal(got, map[int]pipeline.Cause{0: pipeline.Timeout}) {
			t.Errorf("the failures are %v", got)
		}
	})
}

func TestAnyOtherErrorEndsTheRunAndBlamesNoImage(t *testing.T) {
	broken := errors.New("the disk is full")
	cases := map[string]*rig{
		"download": {get: only(50, fails(broken)), process: takes(time.Millisecond)},
		"upload":   {put: only(50, fails(broken)), process: takes(time.Millisecond)},
		"guard":    {Config: pipeline.Config{Guard: &guard{refusal: broken}}},
	}
	for name, r := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				err := r.build().Run(t.Context(), r.feed(t, 10_000))
				if _, ended := r.results[50]; !errors.Is(err, broken) || ended || len(r.failures()) > 0 {
					t.Errorf("got %v, with %d results and the failures %v", err, len(r.results), r.failures())
				}
			})
		})
	}
	t.Run("feed", func(t *testing.T) {
		err := new(rig).build().Run(t.Context(), func(context.Context, func(pipeline.Task) error) error { return broken })
		if !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	})
}

// Failed downloads skip the later stages, which may have ended before them.
func TestCancellationAtAnyMoment(t *testing.T) {
	for moment := range 100 {
		stopped := errors.New("stopped")
		ctx, cancel := context.WithCancelCause(t.Context())
		r := rig{Download: fixed(16), Upload: fixed(2), get: func(_ context.Context, task int) error {
			if task == moment {
				cancel(stopped)
			}
			if task%2 == 0 {
				return errMissing
			}
			return nil
		}}
		if err := r.build().Run(ctx, r.feed(t, 1000)); !errors.Is(err, stopped) {
			t.Fatalf("got %v", err)
		}
		for task, cause := range r.failures() {
			if task%2 != 0 {
				t.Fatalf("cancelling failed task %d as %s", task, cause)
			}
		}
		cancel(nil)
	}
}

func TestDrainFinishesWhatHasBegun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun atomic.Int64
		r := rig{Process: 4, process: takes(50 * time.Millisecond), put: takes(time.Second)}
		r.get = func(ctx context.Context, _ int) error { begun.Add(1); return sleep(ctx, time.Second) }
		p := r.build()
		time.AfterFunc(1500*time.Millisecond, p.Drain)
		if err := p.Run(t.Context(), r.feed(t, 10_000)); !errors.Is(err, pipeline.ErrDrained) {
			t.Errorf("got %v", err)
		}
		if n := len(r.results); n == 0 || n > 200 || n != int(begun.Load()) || len(r.failures()) > 0 {
			t.Errorf("%d tasks began and %d ended, with the failures %v", begun.Load(), n, r.failures())
		}
	})
}

func TestDrainDoesNotWaitForAStalledTransfer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig{put: only(0, takes(time.Hour))}
		p, began := r.build(), time.Now()
		time.AfterFunc(time.Second, p.Drain)
		err := p.Run(t.Context(), r.feed(t, 3))
		if _, ended := r.results[0]; !errors.Is(err, pipeline.ErrDrained) || ended || time.Since(began) != 11*time.Second {
			t.Errorf("got %v after %s, with the results %v", err, time.Since(began), r.results)
		}
	})
}

type guard struct {
	inside  gauge
	refusal error // for the original "50"
}

func (g *guard) Enter(_ context.Context, key string, _ []byte) (func() error, error) {
	if key == "50" {
		return nil, g.refusal
	}
	g.inside.add(1)
	return func() error { g.inside.add(-1); return nil }, nil
}

func TestTheGuardBracketsDecoding(t *testing.T) {
	g := &guard{refusal: &pipeline.Failure{Cause: pipeline.Crash, Err: errors.New("it killed the last process")}}
	r := rig{Guard: g, Process: 1, process: func(_ context.Context, task int) error {
		if inside := g.inside.add(0); inside != 1 || task == 50 {
			t.Errorf("task %d is decoded with %d inside the guard", task, inside)
		}
		if task == 7 {
			panic("boom")
		}
		return nil
	}}
	r.run(t, 60)
	if got := r.failures(); g.inside.level != 0 || !maps.Equal(got, map[int]pipeline.Cause{7: pipeline.Crash, 50: pipeline.Crash}) {
		t.Errorf("%d never left, and the failures are %v", g.inside.level, got)
	}
}
