package cluster

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/reprint/reprint/db"
)

const (
	// A worker with nothing to do looks more often for the end of the run.
	busyCheck = 3 * time.Second
	idleCheck = 250 * time.Millisecond
	// mendEvery is longer than a live worker takes to save again after an outage of Postgres,
	// so one that is silent at two rounds in a row is not merely coming back from that.
	mendEvery = 4 * time.Second
)

// supervise returns when the run is complete. Every worker does this, so the cluster has no head to lose.
func (w *worker) supervise(ctx context.Context) error {
	state, run := w.session.State, w.session.Request.RunID
	rounds := rate.Sometimes{Interval: mendEvery}
	var silent map[string]time.Time
	for {
		tally, err := state.Tally(ctx, run)
		if err != nil {
			return err
		}
		w.options.Meter.SetPass(tally.Passed, w.total)
		if tally.UnfinishedRanges == 0 {
			_, err := state.Finish(ctx, run)
			return err
		}
		if rounds.Do(func() { silent, err = w.mend(ctx, silent) }); err != nil {
			return err
		}
		pause := busyCheck
		if len(w.held()) == 0 || tally.UnfinishedRanges <= heldRanges {
			pause = idleCheck
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.idle:
		case <-time.After(pause):
		}
	}
}

// mend evicts dead workers and makes sure that every unfinished range is on offer. It takes
// and returns the last sign of life of each worker that has been silent for too long.
func (w *worker) mend(ctx context.Context, wasSilent map[string]time.Time) (map[string]time.Time, error) {
	state, self := w.session.State, w.session.Lease.Token
	holders, err := state.Holders(ctx)
	if err != nil {
		return nil, err
	}
	silent := map[string]time.Time{}
	for _, h := range holders {
		if h.Silent >= w.takeover {
			silent[h.Token] = h.Seen
		}
		if h.Token != self && (h.Dead() || wasSilent[h.Token].Equal(h.Seen)) {
			if err := w.evict(ctx, h); err != nil {
				return nil, err
			}
		}
	}
	held := w.held()
	if err := w.queue.rescue(ctx, self, held); err != nil || len(held) > 0 {
		return silent, err
	}
	// An enqueue may have been cut short, or a trial may have left rows to put back.
	if queued, err := w.queue.holdsAny(ctx); err != nil || queued {
		return silent, err
	}
	run, err := mainRun(ctx, w.session)
	if err == nil {
		_, err = w.queue.insert(ctx, run)
	}
	return silent, err
}

func (w *worker) evict(ctx context.Context, h db.Holder) error {
	w.options.Log.Warn("a worker has gone; its ranges go on from their checkpoints", "host", h.Host, "pid", h.PID)
	return w.session.State.Evict(ctx, h)
}
