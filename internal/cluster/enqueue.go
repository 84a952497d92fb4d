package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/internal/schedule"
)

// Enqueued describes the run that workers can now join.
type Enqueued struct {
	Rows   int64 `json:"rows"`
	Ranges int   `json:"ranges"`
	// Added counts the ranges that this call put in the queue.
	Added int `json:"added"`
}

// Enqueue checks a job as a run would, and queues what is left of it in ranges of
// size rows, or of a fitting size for 0. Where that has been done already, it adds nothing.
func Enqueue(ctx context.Context, j *job.Job, options runner.Options, size int64) (result Enqueued, err error) {
	if err := needPostgres(j); err != nil {
		return result, err
	}
	insert := func(ctx context.Context, q *queue, run db.Run) (err error) {
		result.Rows, result.Ranges = run.Total, len(run.Ranges)
		result.Added, err = q.insert(ctx, run)
		return err
	}
	err = runner.With(ctx, j, options, func(ctx context.Context, s *runner.Session) error {
		q, err := openQueue(ctx, s)
		if err != nil {
			return err
		}
		run, err := divide(ctx, s, q, size)
		if err != nil {
			return err
		}
		return insert(ctx, q, run)
	})
	if held, ok := errors.AsType[*db.HeldError](err); !ok || !held.Holder.Shared || options.Restart {
		return result, err
	}
	// Workers are on it, so the run cannot change, but it may already be the right one.
	options.Shared = true
	err = runner.With(ctx, j, options, func(ctx context.Context, s *runner.Session) error {
		q, run, err := join(ctx, s)
		if err != nil {
			return err
		}
		return insert(ctx, q, run)
	})
	return result, err
}

func needPostgres(j *job.Job) error {
	if j.StatePostgres() != "" {
		return nil
	}
	return job.Mistake("", "a cluster keeps its state in Postgres; add state: ${DATABASE_URL} to the job, or use reprint run --shard 1/5, which needs no database")
}

// divide begins the run, and cuts it unless it has been cut and not changed since.
func divide(ctx context.Context, s *runner.Session, q *queue, size int64) (db.Run, error) {
	if err := survey(ctx, s); err != nil {
		return db.Run{}, err
	}
	run, err := s.Begin(ctx)
	if err != nil {
		return run, err
	}
	if queued, err := q.holdsAny(ctx); err != nil || (queued && run.Total >= 0) {
		return run, err
	}
	if err := q.clear(ctx); err != nil {
		return run, err
	}
	if run, err = cut(ctx, s.Source, run, size); err != nil {
		return run, err
	}
	return run, s.Lease.Plan(ctx, func(runs []db.Run) (db.Change, error) {
		stored, _ := schedule.Find(runs, run.RunID)
		stored.Ranges, stored.Total = run.Ranges, run.Total
		return db.Change{Save: []db.Run{stored}}, nil
	})
}

// survey makes the check of upload settings that a run makes on its first page.
func survey(ctx context.Context, s *runner.Session) error {
	rows, err := s.Source.Page(ctx, db.Span{}, catalog.PageSize/10)
	if err != nil {
		return err
	}
	return runner.CheckSettings(ctx, s.Catalog.To, catalog.TargetKeys(s.Catalog.Expand(rows, s.Catalog.Job.Versions)))
}

// join returns the job's run if this process's job file is the one that it was begun with.
func join(ctx context.Context, s *runner.Session) (*queue, db.Run, error) {
	run, err := mainRun(ctx, s)
	if err != nil {
		return nil, run, err
	}
	if run.Pass == 0 {
		return nil, run, job.Mistake("", "this job has not been enqueued in %s; run reprint enqueue first, "+
			"with a job file of the same name, table and destination", s.State)
	}
	if differences := differences(run, s.Request); len(differences) > 0 {
		return nil, run, job.Mistake("", "this job file differs from the one that was last enqueued or run, in %s; "+
			"use that file, or stop all workers and enqueue this one", strings.Join(differences, ", "))
	}
	q, err := openQueue(ctx, s)
	return q, run, err
}

func mainRun(ctx context.Context, s *runner.Session) (db.Run, error) {
	runs, err := s.State.Runs(ctx)
	run, _ := schedule.Find(runs, s.Request.RunID)
	return run, err
}

func differences(run db.Run, request schedule.Request) (parts []string) {
	if run.Source != request.Source {
		parts = append(parts, "its rows")
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(run.Versions)), maps.Keys(request.Versions))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if run.Versions[name] != request.Versions[name] {
			parts = append(parts, fmt.Sprintf("version %s", name))
		}
	}
	return parts
}
