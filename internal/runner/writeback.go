package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/writeback"
	"github.com/reprint/reprint/pipeline"
)

// With write-back, a stored version is no proof that its row is done. So a row is saved as open
// before its first upload, is closed only after its statement commits, and is remade if found open.

// openedAtOnce is how many rows share the save that opens them.
const openedAtOnce = 100

// prepareWriteBack refuses a wrong statement.
func (s *Session) prepareWriteBack(ctx context.Context) (err error) {
	if j := s.Catalog.Job; j.WriteBack != nil {
		s.writer, err = j.WriteBack.Prepare(ctx, s.Catalog.Table, j.Rows.Files)
	}
	return err
}

// findLeftOpen looks at every run of the job, since a trial that was killed may never be resumed.
func (o *Outlook) findLeftOpen(ctx context.Context) error {
	if o.Catalog.Job.WriteBack == nil || o.State == nil {
		return nil
	}
	runs, err := o.State.Runs(ctx)
	o.leftOpen = map[string]bool{}
	for _, run := range runs {
		for _, r := range run.Ranges {
			for _, id := range r.Open {
				o.leftOpen[id] = true
			}
		}
	}
	return err
}

// keepWriting writes back until the function that it returns is called, which waits for
// the rest. That wait is short if the run is stopping early, since unwritten rows stay open.
func (s *Session) keepWriting(working, session context.Context) (flush func(early bool) error) {
	if s.writer == nil {
		return func(bool) error { return nil }
	}
	stopping, hurry := context.WithCancel(session)
	var writing sync.WaitGroup
	var err error
	writing.Go(func() {
		if err = s.writer.Run(working, stopping); err != nil && stopping.Err() == nil {
			s.stop(err)
		}
	})
	return func(early bool) error {
		defer hurry()
		if early {
			hurry()
		}
		s.writer.Close()
		writing.Wait()
		return err
	}
}

// feedOpened is feed's work on one page where there is a write-back.
func (w walker) feedOpened(ctx context.Context, t *track, p page) error {
	hasWork := func(o catalog.Original) bool { return o.Failure == nil && len(o.Targets) > 0 }
	var waiting []*row
	for i, r := range p.rows {
		if err := w.ledger.begin(ctx, t, r, p.reopened); err != nil {
			return err
		}
		if slices.ContainsFunc(r.Originals, hasWork) {
			waiting = append(waiting, r)
		} else if err := w.start(r); err != nil {
			return err
		}
		if len(waiting) == 0 || (len(waiting) < openedAtOnce && i+1 < len(p.rows)) {
			continue
		}
		if err := w.ledger.save(ctx); err != nil {
			return err
		}
		for _, r := range waiting {
			if err := w.start(r); err != nil {
				return err
			}
		}
		waiting = nil
	}
	return nil
}

// done passes an original's result to the ledger, after its write-back if there is one.
func (s *Session) done(r *row, ordinal int, result pipeline.Result) {
	if s.writer == nil || result.Failure != nil {
		s.ledger.finish(r, ordinal, result)
		return
	}
	original := r.Originals[ordinal]
	made := writeback.Made{Row: r.Row, File: original.File, Original: original.Key, Versions: map[string]writeback.Version{}}
	outputs := slices.Clone(result.Outputs)
	for i, output := range outputs {
		target := original.Targets[i]
		made.Versions[target.Name] = s.Catalog.Job.WriteBack.Describe(target.Name, target.Key, output)
		outputs[i].Data = nil
	}
	s.writer.Add(made, func(failure *pipeline.Failure) {
		s.ledger.finish(r, ordinal, pipeline.Result{Outputs: outputs, Failure: failure})
	})
}
