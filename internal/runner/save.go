package runner

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/reprint/reprint/db"
)

const saveEvery = time.Second

// keepSaving saves, and so renews the lease, until the function that it returns is called.
func (l *ledger) keepSaving(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var saver sync.WaitGroup
	saver.Go(func() {
		ticker := time.NewTicker(saveEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			case <-l.hurry:
			}
			if err := l.save(ctx); err != nil && ctx.Err() == nil {
				l.stop(err)
				return
			}
		}
	})
	return func() {
		cancel()
		saver.Wait()
	}
}

// save commits every track's position together with the failures that it covers.
func (l *ledger) save(ctx context.Context) error {
	if err := l.saving.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.saving.Release(1)
	tracks, ranges := l.positions()
	totals := activity(l.options.Meter.Snapshot())
	err := l.lease.Save(ctx, db.Progress{
		Scope: l.options.scope(), Subset: l.options.subset(), Ranges: ranges,
		Counts: totals.Counts, Activity: totals.Since(l.reported),
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		for i, t := range tracks { // The next save must carry these outcomes, under any newer ones.
			maps.Copy(ranges[i].Outcomes, t.outcomes)
			t.outcomes, t.Finished = ranges[i].Outcomes, false
		}
		return err
	}
	for _, t := range tracks {
		if t.Finished {
			close(t.finished)
		}
	}
	l.tracks = slices.DeleteFunc(l.tracks, func(t *track) bool { return t.Finished })
	close(l.nextSave)
	l.reported, l.lastSave, l.nextSave = totals, time.Now(), make(chan struct{})
	return nil
}

// positions takes from each track what is to be saved.
func (l *ledger) positions() ([]*track, []db.RangeProgress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ranges := make([]db.RangeProgress, len(l.tracks))
	for i, t := range l.tracks {
		t.Cursor, t.Open = t.checkpoint.Position()
		t.Finished = t.complete()
		ranges[i] = db.RangeProgress{Range: t.Range, Outcomes: t.outcomes}
		t.outcomes = map[string][]db.Failure{}
	}
	return slices.Clone(l.tracks), ranges
}

func activity(now Snapshot) db.Activity {
	a := db.Activity{Counts: now.Counts}
	if now.Working {
		download, process, upload := now.Stages[0], now.Stages[1], now.Stages[2]
		a.BytesIn, a.BytesOut = download.Bytes, upload.Bytes
		a.Download, a.Process, a.Upload = download.Busy, process.Busy, upload.Busy
	}
	return a
}
