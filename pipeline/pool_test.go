package pipeline_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/reprint/reprint/pipeline"
)

func TestFixedPoolsUseExactlyTheirWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var get, process, put gauge
		r := rig{
			Download: fixed(5), Process: 3, Upload: fixed(4),
			get:     get.counting(takes(10 * time.Millisecond)),
			process: process.counting(takes(20 * time.Millisecond)),
			put:     put.counting(takes(30 * time.Millisecond)),
		}
		p := r.build()
		if err := p.Run(t.Context(), r.feed(t, 200)); err != nil || get.peak != 5 || process.peak != 3 || put.peak != 4 {
			t.Errorf("got %v, with %d, %d and %d at once", err, get.peak, process.peak, put.peak)
		}
		stats := p.Stats()
		if s := stats[0]; s.Name != "download" || s.Images != 200 || s.Bytes != 200*100 || s.Busy != 2*time.Second {
			t.Errorf("the download stage reports %+v", s)
		}
		if stats[2].Load <= max(stats[0].Load, stats[1].Load) {
			t.Errorf("uploads are slowest, but the stages report %+v", stats)
		}
	})
}

// The clock is simulated, so these rates depend on the tuner alone.
func TestTunedPoolsKeepTheProcessorsBusy(t *testing.T) {
	const tasks, processors, cost = 5000, 8, 20 * time.Millisecond
	for _, latency := range []time.Duration{0, 100 * time.Millisecond, 250 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			r := rig{Process: processors, get: takes(latency), process: takes(cost), put: takes(latency)}
			began := time.Now()
			r.run(t, tasks)
			best := tasks*cost/processors + 3*latency
			if share := float64(best) / float64(time.Since(began)); share < 0.9 {
				t.Errorf("at a latency of %s the run reached %.0f%% of the best rate", latency, 100*share)
			}
		})
	}
}

func TestAPoolThatStartsSmallGrowsOnlyForASlowStore(t *testing.T) {
	for latency, grows := range map[time.Duration]bool{time.Millisecond: false, 100 * time.Millisecond: true} {
		synctest.Test(t, func(t *testing.T) {
			var get gauge
			r := rig{
				Download: pipeline.Workers{Min: 2, Start: 2, Max: 256}, Process: 4,
				get: get.counting(takes(latency)), process: takes(20 * time.Millisecond),
			}
			r.run(t, 2000)
			if grows && get.peak < 20 || !grows && get.peak != 2 {
				t.Errorf("at a latency of %s, %d downloads ran at once", latency, get.peak)
			}
		})
	}
}

func TestAPoolStopsGrowingWhenThatGainsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := semaphore.NewWeighted(10)
		var get gauge
		r := rig{get: get.counting(func(ctx context.Context, _ int) error {
			if err := server.Acquire(ctx, 1); err != nil {
				return err
			}
			defer server.Release(1)
			return sleep(ctx, 50*time.Millisecond)
		})}
		r.run(t, 2000)
		if get.peak > 64 {
			t.Errorf("%d downloads waited at once on a server that takes 10", get.peak)
		}
	})
}

func TestAPoolShrinksWhereCrowdingSlowsTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks, takesAtOnce, cost = 20_000, 8, 10 * time.Millisecond
		var waiting atomic.Int64
		server := semaphore.NewWeighted(takesAtOnce)
		r := rig{get: func(ctx context.Context, _ int) error {
			waiting.Add(1)
			defer waiting.Add(-1)
			if err := server.Acquire(ctx, 1); err != nil {
				return err
			}
			defer server.Release(1)
			// Each waiting request slows the others by a hundredth.
			return sleep(ctx, cost+cost*time.Duration(waiting.Load())/100)
		}}
		began := time.Now()
		r.run(t, tasks)
		best := tasks * (cost + cost*takesAtOnce/100) / takesAtOnce
		if share := float64(best) / float64(time.Since(began)); share < 0.9 {
			t.Errorf("the run reached %.0f%% of the best rate", 100*share)
		}
	})
}

func TestSlowDownShrinksThePoolsToTheirMinimum(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bounds := pipeline.Workers{Min: 4, Max: 100}
		r := rig{Download: bounds, Upload: bounds, put: takes(20 * time.Millisecond)}
		p := r.build()
		r.get = func(ctx context.Context, _ int) error { p.SlowDown(); return sleep(ctx, 50*time.Millisecond) }
		if err := p.Run(t.Context(), r.feed(t, 500)); err != nil {
			t.Fatal(err)
		}
		if stats := p.Stats(); stats[0].Workers != 4 || stats[2].Workers != 4 {
			t.Errorf("the stages report %+v", stats)
		}
	})
}
