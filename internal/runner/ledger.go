package runner

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/pipeline"
)

const (
	// unsavedLimit holds back new rows while the state cannot be saved, which bounds what a crash repeats.
	unsavedLimit = 2 * time.Second
	// loggedFailures is how many failures are logged. All are recorded.
	loggedFailures = 10
)

// row is a row on its way through the pipeline.
type row struct {
	Need

	track    *track
	block    *block
	pending  int
	counts   db.Counts
	failures []db.Failure
}

// track is a range that this process is working through.
type track struct {
	db.Range
	checkpoint *pipeline.Checkpoint
	// outcomes are the rows whose failures have changed since the last save.
	outcomes map[string][]db.Failure
	allBegun bool
	finished chan struct{}
}

// ledger follows every row from its start to the save that covers it.
type ledger struct {
	lease   *db.Lease
	options Options
	stop    func(reason error)
	// hurry asks for a save before the next tick.
	hurry chan struct{}

	saving   *semaphore.Weighted
	reported db.Activity // the totals that the state already has

	mu       sync.Mutex
	tracks   []*track
	brake    brake
	logged   int
	lastSave time.Time
	nextSave chan struct{} // closed by the next save
}

func newLedger(lease *db.Lease, options Options, stop func(error)) *ledger {
	return &ledger{
		lease: lease, options: options, stop: stop, hurry: make(chan struct{}, 1), saving: semaphore.NewWeighted(1),
		reported: db.Activity{Counts: options.Meter.Snapshot().Counts}, lastSave: time.Now(), nextSave: make(chan struct{}),
	}
}

// follow starts to track a range that has been claimed.
func (l *ledger) follow(r db.Range) *track {
	t := &track{
		Range: r, checkpoint: pipeline.ResumeCheckpoint(r.Cursor, r.Open),
		outcomes: map[string][]db.Failure{}, finished: make(chan struct{}),
	}
	if r.Finished {
		close(t.finished)
		return t
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tracks = append(l.tracks, t)
	return t
}

// begin opens a row, and closes it at once if it has no originals.
func (l *ledger) begin(ctx context.Context, t *track, r *row, reopened bool) error {
	l.mu.Lock()
	for time.Since(l.lastSave) > unsavedLimit && ctx.Err() == nil {
		saved := l.nextSave
		l.mu.Unlock()
		select {
		case <-saved:
		case <-ctx.Done():
		}
		l.mu.Lock()
	}
	defer l.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !reopened {
		t.checkpoint.Begin(r.ID)
	}
	if r.track, r.pending = t, len(r.Originals); r.pending > 0 {
		r.block = l.brake.admit()
		return nil
	}
	r.counts.Skipped++
	l.options.Meter.update(func(now *Snapshot) { now.Blank++ })
	l.close(r)
	return nil
}

// finish records how one of a row's originals ended. A result with neither outputs nor a failure is a skip.
func (l *ledger) finish(r *row, ordinal int, result pipeline.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case result.Failure != nil:
		r.counts.Failed++
		r.failures = append(r.failures, db.Failure{
			RowID: r.ID, Ordinal: ordinal, Original: r.Originals[ordinal].Key,
			Cause: string(result.Failure.Cause), Reason: result.Failure.Error(),
		})
	case len(result.Outputs) > 0:
		r.counts.Done++
	default:
		r.counts.Skipped++
	}
	if r.pending--; r.pending == 0 {
		l.close(r)
	}
}

// close lets the checkpoint pass a row, with its failures in the same save. The caller holds mu.
func (l *ledger) close(r *row) {
	if len(r.failures) > 0 && l.brake.tripped {
		return // It stays open, like the rows that tripped the brake.
	}
	t := r.track
	t.checkpoint.Finish(r.ID)
	l.tally(r, r.counts, 1)
	if len(r.failures) > 0 || (r.failedBefore && !r.partial) {
		t.outcomes[r.ID] = r.failures
	}
	if len(r.failures) > 0 {
		l.failed(r)
	}
	l.hurryIfComplete(t)
}

func (l *ledger) tally(r *row, counts db.Counts, rows int64) {
	r.track.Passed += rows
	r.track.Add(counts)
	l.options.Meter.update(func(now *Snapshot) {
		now.Passed += rows
		now.Add(counts)
	})
}

func (l *ledger) failed(r *row) {
	first := r.failures[0]
	if l.options.FailFast {
		l.stop(fmt.Errorf("stopped by --fail-fast at %q: %s", first.Original, first.Reason))
		return
	}
	if l.logged++; l.logged <= loggedFailures {
		l.options.Log.Warn("an image failed", "original", first.Original, "cause", first.Cause, "reason", first.Reason)
	} else if l.logged == loggedFailures+1 {
		l.options.Log.Warn("more images are failing; all are recorded, and reprint failures lists them")
	}
	if r.failedBefore || l.options.KeepGoing || !l.brake.fail(r) {
		return
	}
	l.stop(r.block.explain())
	// These rows failed because the job is wrong, so they are still to do and not failures.
	for _, wronged := range r.block.failed {
		if t := wronged.track; !t.Finished {
			t.checkpoint.Reopen(wronged.ID)
			t.outcomes[wronged.ID] = nil
			l.tally(wronged, db.Counts{Done: -wronged.counts.Done, Failed: -wronged.counts.Failed, Skipped: -wronged.counts.Skipped}, -1)
		}
	}
}

// endOfRange says that a track's last row has begun.
func (l *ledger) endOfRange(t *track) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t.allBegun = true
	l.hurryIfComplete(t)
}

func (t *track) complete() bool { return t.allBegun && t.checkpoint.Idle() }

func (l *ledger) hurryIfComplete(t *track) {
	if t.complete() {
		select {
		case l.hurry <- struct{}{}:
		default:
		}
	}
}
