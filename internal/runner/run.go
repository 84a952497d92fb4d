package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/schedule"
)

// Summary is what is left to mend after a finished run.
type Summary struct {
	// Causes counts the job's recorded failures. A narrowed run that failed on nothing has none.
	Causes []db.CauseCount
}

// Run starts, resumes or catches up a job on this machine alone.
func Run(ctx context.Context, j *job.Job, options Options) (summary Summary, err error) {
	err = With(ctx, j, options, func(ctx context.Context, s *Session) error {
		run, err := s.Begin(ctx)
		if err != nil {
			return err
		}
		if err := s.walkAll(ctx, run); err != nil {
			return err
		}
		if options.makesVersionsWhole() {
			settle := func(runs []db.Run) (db.Change, error) { return schedule.Settle(runs, s.Request), nil }
			if err := s.Lease.Plan(ctx, settle); err != nil {
				return err
			}
		}
		if _, err := s.State.Finish(ctx, run.RunID); err != nil {
			return err
		}
		summary, err = s.Summary(ctx)
		return err
	})
	return summary, err
}

// Begin works out what the session's run has left to do, and stores that.
func (s *Session) Begin(ctx context.Context) (run db.Run, err error) {
	var before db.Run
	err = s.Lease.Plan(ctx, func(runs []db.Run) (change db.Change, err error) {
		main, _ := schedule.Find(runs, db.RunID{Shard: s.Request.Shard})
		if s.options.Retry && main.Pass > 0 && main.Source != s.Request.Source {
			return change, errors.New("the job's rows have changed since its failures were recorded; use reprint run, which tries them too")
		}
		before, _ = schedule.Find(runs, s.Request.RunID)
		run, change = schedule.Begin(runs, s.Request)
		change.Save = append(change.Save, run)
		return change, nil
	})
	if err != nil {
		return run, err
	}
	if news := Describe(before, run, s.Request); news != "" {
		s.options.Log.Info(news)
	}
	s.options.Meter.SetPass(run.Passed(), run.Total)
	return run, nil
}

// Describe says how a main run follows on from what was done before.
func Describe(before, run db.Run, request schedule.Request) string {
	var edited []string
	for name, digest := range request.Versions {
		if before.Versions[name] != digest {
			edited = append(edited, name)
		}
	}
	slices.Sort(edited)
	switch why := schedule.StartsOver(before, request); {
	case before.Pass == 0 || request.Restart || (request.Scope != "" && before.Pass != run.Pass):
		return ""
	case why != "":
		return "starting over, since " + why
	case len(edited) > 0:
		return fmt.Sprintf("making %s for every row, as new or changed since the last run", strings.Join(edited, ", "))
	case before.Finished:
		return "this job has finished before; catching up on what is missing, out of date or failed (--restart remakes everything)"
	}
	return fmt.Sprintf("resuming after %d rows", run.Passed())
}

func (s *Session) walkAll(ctx context.Context, run db.Run) error {
	counting, stopCounting := context.WithCancel(ctx)
	var counter sync.WaitGroup
	defer counter.Wait()
	defer stopCounting()
	if run.Total < 0 {
		counter.Go(func() { s.count(counting, run) })
	}
	return s.Work(ctx, func(ctx context.Context, walk Walk) error {
		for _, r := range run.Ranges {
			if r.Finished {
				continue
			}
			if _, err := walk(ctx, r.Number); err != nil {
				return err
			}
		}
		return nil
	})
}

// count runs beside the work. If it fails, only the estimate of the time left is lost.
func (s *Session) count(ctx context.Context, run db.Run) {
	var total int64
	for _, r := range run.Ranges {
		rows, err := s.Source.Count(ctx, r.Span)
		if err != nil {
			return
		}
		total += rows
	}
	s.options.Meter.update(func(now *Snapshot) { now.Total = total })
	_ = s.State.SetTotal(ctx, run.RunID, total)
}

// Summary reads the failures that stand after the session's run.
func (s *Session) Summary(ctx context.Context) (summary Summary, err error) {
	if s.Request.Scope != "" && !s.options.Retry {
		runs, err := s.State.Runs(ctx)
		if run, _ := schedule.Find(runs, s.Request.RunID); err != nil || run.Counts().Failed == 0 {
			return summary, err
		}
	}
	summary.Causes, err = s.State.Causes(ctx, s.Request.Shard)
	return summary, err
}
