package writeback

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/pipeline"
)

// Causes of failure of an original whose versions are stored.
const (
	// Changed is a row that got another file while its versions were being made.
	Changed = pipeline.Cause("changed")
	// Refused is a row for whose data the statement failed.
	Refused = pipeline.Cause("write-back")
)

const (
	// batchSize bounds how many of the application's rows are locked at once.
	batchSize = 100
	// gatherTime is how long a row waits for others to share its transaction.
	gatherTime = 200 * time.Millisecond
	// hurriedTime is how long a batch may wait for a lock or for Postgres once the run is stopping.
	hurriedTime = 5 * time.Second
)

// Writer runs a statement for finished originals, in batches.
type Writer struct {
	statement *Statement
	update    *db.Update
	queue     chan request
	stopped   chan struct{}
}

type request struct {
	made Made
	done func(*pipeline.Failure)
}

// Prepare checks the statement against the rows' database, and changes nothing there.
func (s *Statement) Prepare(ctx context.Context, rows *db.Rows, files layout.Files) (*Writer, error) {
	types := make([]db.ParameterType, len(s.parameters))
	for i, p := range s.parameters {
		types[i] = p.kind
	}
	update, err := rows.PrepareUpdate(ctx, s.sql, types, func(before, now db.Row) bool {
		return maps.Equal(before.Columns, now.Columns) && sameFile(files, before.File, now.File)
	})
	if err != nil {
		return nil, err
	}
	return &Writer{statement: s, update: update, queue: make(chan request, batchSize), stopped: make(chan struct{})}, nil
}

// sameFile looks past the derivatives and metadata in Shrine's column. Anywhere else a
// difference counts, such as the time after a Waffle name that was uploaded again.
func sameFile(files layout.Files, before, now string) bool {
	if before == now || files != layout.ShrineData {
		return before == now
	}
	old, oldErr := files.Names(before)
	current, currentErr := files.Names(now)
	return oldErr == nil && currentErr == nil && slices.Equal(old, current)
}

// Add queues an original, and waits while the queue is full. Run calls done once the statement
// has committed or the original has failed, and never if Run stops first.
func (w *Writer) Add(made Made, done func(*pipeline.Failure)) {
	select {
	case w.queue <- request{made, done}:
	case <-w.stopped:
	}
}

// Close has Run return once the queue is empty. Nothing may be added after it.
func (w *Writer) Close() { close(w.queue) }

// Run writes what is added, until Close or a fault that is no one row's. It may be called once.
// After stopping ends, it also gives up on a batch that is kept waiting.
func (w *Writer) Run(ctx, stopping context.Context) error {
	defer close(w.stopped)
	for {
		batch := w.gather(ctx)
		if len(batch) == 0 {
			return ctx.Err()
		}
		if err := w.write(ctx, stopping, batch); err != nil {
			return err
		}
	}
}

func (w *Writer) write(ctx, stopping context.Context, batch []request) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(stopping, func() { time.AfterFunc(hurriedTime, cancel) })()
	writes := make([]db.Write, len(batch))
	for i, r := range batch {
		writes[i] = db.Write{Row: r.made.Row, Arguments: w.statement.arguments(r.made), Done: func(err error) { r.done(asFailure(err)) }}
	}
	return w.update.Apply(ctx, writes)
}

func (w *Writer) gather(ctx context.Context) (batch []request) {
	var due <-chan time.Time
	for len(batch) < batchSize {
		select {
		case r, open := <-w.queue:
			if !open {
				return batch
			}
			if batch = append(batch, r); due == nil {
				due = time.After(gatherTime)
			}
		case <-due:
			return batch
		case <-ctx.Done():
			return nil
		}
	}
	return batch
}

func asFailure(err error) *pipeline.Failure {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, db.ErrRowChanged):
		return &pipeline.Failure{Cause: Changed, Err: err}
	}
	return &pipeline.Failure{Cause: Refused, Err: err}
}
