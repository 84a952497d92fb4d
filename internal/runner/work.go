package runner

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// Walk claims a range of the session's run and returns once its last row is in
// the pipeline, or with db.ErrRangeTaken. The channel closes when the state says
// that the range is finished. Concurrent walks take turns, each with its first page ready.
type Walk func(ctx context.Context, number int64) (finished <-chan struct{}, err error)

// Work runs the pipeline on the ranges that drive walks, until drive has returned
// and all their rows are saved. If ctx ends first, the images under way are finished.
func (s *Session) Work(ctx context.Context, drive func(context.Context, Walk) error) error {
	if err := s.guard.load(ctx, s.options.Retry); err != nil {
		return err
	}
	config := s.Pipeline(s.Catalog.To)
	config.Guard = s.guard
	p := pipeline.New(config)
	s.options.Meter.watch(p)

	working, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	defer context.AfterFunc(ctx, func() {
		if p.Drain(); s.stoppedBy() != nil {
			abort()
		}
	})()
	flush := s.keepWriting(working, ctx)
	err := p.Run(working, func(ctx context.Context, submit func(pipeline.Task) error) error {
		w := walker{Session: s, submit: submit, turn: semaphore.NewWeighted(1)}
		return drive(ctx, w.walk)
	})
	if err = cmp.Or(err, flush(err != nil)); err != nil {
		return err
	}
	return s.ledger.save(ctx)
}

// Pipeline describes the job's pipeline, from its originals to a destination.
func (o *Outlook) Pipeline(to pipeline.Putter) pipeline.Config {
	config := o.Catalog.Job.Pipeline()
	config.From, config.To = originals{o.Catalog.From}, to
	if o.Catalog.Job.From.Bucket == "" {
		// A disk keeps up with few readers, and each further one would only hold an original in memory.
		config.Download = cmp.Or(config.Download, pipeline.Workers{Min: 2, Start: 2, Max: pipeline.DefaultMaxTransfers})
	}
	return config
}

// originals explains the missing files that exist under a name which only looks the same.
type originals struct{ store storage.Store }

func (o originals) Get(ctx context.Context, key string, reserve func(int64) ([]byte, error)) ([]byte, error) {
	data, err := o.store.Get(ctx, key, reserve)
	if failure := pipeline.AsFailure(err); failure == nil || failure.Cause != pipeline.Cause(storage.Missing) {
		return data, err
	}
	for name, form := range map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD} {
		if other := form.String(key); other != key {
			if _, statErr := o.store.Stat(ctx, other); statErr == nil {
				return nil, fmt.Errorf("%w, but there is %+q, with its accents in Unicode form %s; rename it, or give its name in that form, as normalize(file, %[3]s) does in SQL", err, other, name)
			}
		}
	}
	return nil, err
}
