package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/runner"
)

// How long a worker may be silent before the others take its ranges.
const (
	DefaultTakeover = 30 * time.Second
	LeastTakeover   = 2 * time.Second
)

const (
	// heldRanges covers the ranges that are finishing, the one being fed, and the next.
	heldRanges    = 4
	fetchCooldown = 10 * time.Millisecond
	// busyPause is the wait for a range whose owner is still handing it back.
	busyPause = time.Second
	// handBackTime bounds the wait for Postgres on the way out. The others rescue what is left.
	handBackTime = 2 * time.Second
)

// Work takes a job's ranges until the whole run is complete.
func Work(ctx context.Context, j *job.Job, options runner.Options, takeover time.Duration) (summary runner.Summary, err error) {
	if err := needPostgres(j); err != nil {
		return summary, err
	}
	options.Shared = true
	for {
		err = runner.With(ctx, j, options, func(ctx context.Context, s *runner.Session) error {
			q, run, err := join(ctx, s)
			if err != nil {
				return err
			}
			options.Meter.SetPass(run.Passed(), run.Total)
			if !run.Finished {
				w := &worker{session: s, queue: q, options: options, takeover: takeover, total: run.Total, working: map[int64]bool{}, idle: make(chan struct{}, 1)}
				err = s.Work(ctx, w.drive)
			}
			if err == nil {
				summary, err = s.Summary(ctx)
			}
			return err
		})
		if !errors.Is(err, db.ErrLeaseLost) || ctx.Err() != nil {
			return summary, err
		}
		options.Log.Warn("this worker was cut off for so long that others took its ranges; joining again")
	}
}

// worker is one session's part in the cluster.
type worker struct {
	session  *runner.Session
	queue    *queue
	options  runner.Options
	takeover time.Duration
	total    int64
	// idle hears when the last held range ends.
	idle chan struct{}

	mu      sync.Mutex
	working map[int64]bool // by the id of the River job
}

// drive walks the ranges that River hands out, until the run is complete or something fails.
func (w *worker) drive(ctx context.Context, walk runner.Walk) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, j *river.Job[rangeArgs]) error {
		return w.work(ctx, j, walk, stop)
	}))
	client, err := w.queue.client(river.Config{
		ID: w.session.Lease.Token, Workers: workers, FetchCooldown: fetchCooldown,
		Queues: map[string]river.QueueConfig{w.queue.fresh: {MaxWorkers: heldRanges}, w.queue.resumed: {MaxWorkers: heldRanges}},
		// No LISTEN, which a pooler does not keep. No leader or time limit, since leases say who is alive.
		PollOnly: true, LeaderElectionDisabled: true, JobTimeout: -1,
	})
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	if err = w.supervise(ctx); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	stop(nil)
	<-client.Stopped()
	return err
}

// work never gives River an error, which would count as an attempt: a range is finished or handed back.
func (w *worker) work(ctx context.Context, j *river.Job[rangeArgs], walk runner.Walk, stop func(error)) error {
	if !w.hold(j.ID) { // A worker that was cut off has come back and handed in the job that it no longer had.
		return river.JobSnooze(busyPause)
	}
	defer w.release(j.ID)
	finished, err := walk(ctx, j.Args.Range)
	switch {
	case errors.Is(err, db.ErrRangeTaken):
		return river.JobSnooze(busyPause)
	case err != nil:
		stop(err)
	}
	select {
	case <-finished:
	case <-ctx.Done():
	}
	select {
	case <-finished:
		return nil
	default:
	}
	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), handBackTime)
	defer cancel()
	_ = w.queue.expedite(parting, j.ID) // Without it, the range only waits its turn.
	return river.JobSnooze(0)
}

// hold reports false for a job that this worker is already doing.
func (w *worker) hold(id int64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	held := w.working[id]
	w.working[id] = true
	return !held
}

func (w *worker) release(id int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.working, id); len(w.working) == 0 {
		select {
		case w.idle <- struct{}{}:
		default:
		}
	}
}

func (w *worker) held() []int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.working))
}
