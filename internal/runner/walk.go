package runner

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/pipeline"
)

// walker feeds ranges to one pipeline.
type walker struct {
	*Session
	submit func(pipeline.Task) error
	turn   *semaphore.Weighted
}

func (w walker) walk(ctx context.Context, number int64) (<-chan struct{}, error) {
	claimed, abandoned, err := w.Lease.Claim(ctx, w.Request.Scope, number)
	if err != nil {
		return nil, err
	}
	t := w.ledger.follow(claimed)
	if claimed.Finished {
		return t.finished, nil
	}
	if abandoned {
		if err := w.guard.beware(ctx, len(claimed.Open)); err != nil {
			return nil, err
		}
	}
	// The next page is read and triaged while this one is fed.
	pages := make(chan page)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(pages)
		return w.read(ctx, claimed, pages)
	})
	group.Go(func() error {
		if claimed.Cursor == "" { // A range that another process began has waited long enough.
			if err := w.turn.Acquire(ctx, 1); err != nil {
				return err
			}
			defer w.turn.Release(1)
		}
		return w.feed(ctx, t, pages)
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	w.ledger.endOfRange(t)
	return t.finished, nil
}

// read sends the rows that were left open, and then those after the cursor.
func (w walker) read(ctx context.Context, r db.Range, pages chan<- page) error {
	send := func(rows []db.Row, reopened bool) error {
		p, err := w.triage(ctx, rows, r.Remake, reopened)
		if err != nil {
			return err
		}
		select {
		case pages <- p:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for ids := range slices.Chunk(r.Open, catalog.PageSize) {
		rows, err := lookupAll(ctx, w.Source, ids)
		if err == nil {
			err = send(rows, true)
		}
		if err != nil {
			return err
		}
	}
	for rows, err := range catalog.Pages(ctx, w.Source, r.Rest()) {
		if err == nil {
			err = send(rows, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w walker) feed(ctx context.Context, t *track, pages <-chan page) error {
	for p := range pages {
		if w.writer != nil {
			if err := w.feedOpened(ctx, t, p); err != nil {
				return err
			}
			continue
		}
		for _, r := range p.rows {
			if err := w.ledger.begin(ctx, t, r, p.reopened); err != nil {
				return err
			}
			if err := w.start(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// start submits those of a row's originals that have something to make.
func (w walker) start(r *row) error {
	for ordinal, original := range r.Originals {
		if original.Failure != nil || len(original.Targets) == 0 {
			w.ledger.finish(r, ordinal, pipeline.Result{Failure: original.Failure})
			continue
		}
		task := Task(original, func(result pipeline.Result) { w.done(r, ordinal, result) })
		if err := w.submit(task); err != nil {
			return err
		}
	}
	return nil
}

// Task asks the pipeline for an original's targets.
func Task(original catalog.Original, done func(pipeline.Result)) pipeline.Task {
	task := pipeline.Task{Original: original.Key, Targets: make([]pipeline.Target, len(original.Targets)), Done: done}
	for i, target := range original.Targets {
		task.Targets[i] = target.Target
	}
	return task
}
