// Package runner takes a job's rows through the pipeline and keeps its checkpoint:
//
//	page ──▶ triage ──▶ pipeline ──▶ ledger ──▶ state
//
// One machine and a cluster's workers run the same [Session], and differ only in who hands it ranges.
package runner

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/writeback"
)

// ErrInterrupted means that the context ended before the work did. What was done is saved.
var ErrInterrupted = errors.New("interrupted")

// partingTime is how long a session that is stopping early waits for the state's database.
const partingTime = 5 * time.Second

// Session is one process's hold on a job, with everything checked and open.
type Session struct {
	Outlook
	Lease *db.Lease

	ledger *ledger
	guard  *guard
	// writer is nil unless the job has a write-back.
	writer *writeback.Writer
	// surveyed is set once a whole page's upload settings have been looked at.
	surveyed atomic.Bool

	fault  atomic.Pointer[error]
	cancel context.CancelFunc
}

// With opens a session, calls use, and releases the job. The context that use
// gets also ends if the session cannot go on, and With then returns the reason.
func With(ctx context.Context, j *job.Job, options Options, use func(context.Context, *Session) error) error {
	s := &Session{options: options}
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	s.cancel = cancel
	options.Meter.watch(nil)
	err := s.open(inner, j, use)
	if fault := s.stoppedBy(); fault != nil {
		return fault
	}
	if err != nil && ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

func (s *Session) open(ctx context.Context, j *job.Job, use func(context.Context, *Session) error) (err error) {
	options := s.options
	s.Catalog, err = catalog.Open(ctx, j, catalog.Options{
		Log: options.Log, Writable: true, OnRetry: options.Meter.retried, OnSlowDown: options.Meter.slowDown, Store: options.Store,
	})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.Catalog.Close()) }()
	if s.Versions, err = j.Select(options.Only); err != nil {
		return err
	}
	if s.State, err = s.Catalog.Databases().State(ctx, db.ReadWrite); err != nil {
		return err
	}
	if s.Lease, err = s.State.Acquire(ctx, options.Shard.Index, options.Shared); err != nil {
		return err
	}
	s.guard = &guard{state: s.State}
	s.ledger = newLedger(s.Lease, options, s.stop)
	stopSaving := s.ledger.keepSaving(context.WithoutCancel(ctx))
	err = s.check(ctx, use)
	stopSaving()

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTime)
	defer cancel()
	if saveErr := s.ledger.save(parting); saveErr != nil && err != nil && s.stoppedBy() == nil {
		options.Log.Warn("the last seconds of work could not be saved, and will be repeated", "cause", saveErr)
	}
	_ = s.Lease.Release(parting) // A lease that stays behind blocks nobody once this process has gone.
	return err
}

// check looks for conflicts, which can take minutes, and so runs under a lease that is being renewed.
func (s *Session) check(ctx context.Context, use func(context.Context, *Session) error) (err error) {
	if err := s.prepareWriteBack(ctx); err != nil {
		return err
	}
	unknown, err := s.findServer(ctx)
	if unknown != nil {
		err = s.recordServer(ctx, *unknown)
	}
	if err != nil {
		return err
	}
	err = s.narrow(ctx, func(rows int64) {
		s.options.Meter.update(func(now *Snapshot) { now.Checked = rows })
	})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.Checker.Close()) }()
	return use(ctx, s)
}

// stop ends the session without a drain. The first reason is kept.
func (s *Session) stop(reason error) {
	s.fault.CompareAndSwap(nil, &reason)
	s.cancel()
}

func (s *Session) stoppedBy() error {
	if reason := s.fault.Load(); reason != nil {
		return *reason
	}
	return nil
}
