package main

import (
	"context"
	"errors"
	"time"
)

// load is what a database has done so far, and its connections now.
type load struct{ transactions, activeMillis, wal, connections float64 }

func (s *site) load(ctx context.Context) (l load, err error) {
	err = s.sql.QueryRow(ctx, `SELECT xact_commit + xact_rollback, active_time, pg_current_wal_insert_lsn() - '0/0', numbackends - 1
		FROM pg_stat_database WHERE datname = current_database()`).Scan(&l.transactions, &l.activeMillis, &l.wal, &l.connections)
	return l, err
}

// postgresLoad watches four workers in the middle of a large job.
func postgresLoad(rows int) func(context.Context, *site, *table) error {
	return func(ctx context.Context, s *site, out *table) error {
		const count, settle, span = 4, 12 * time.Second, 40 * time.Second
		started, err := s.startWorkers(ctx, rows, count)
		if err != nil {
			return err
		}
		defer killAll(started)
		time.Sleep(settle) // Postgres reports what an idle connection did up to ten seconds late.
		before, beforeErr := s.load(ctx)
		time.Sleep(span)
		after, err := s.load(ctx)
		share := count * span.Seconds()
		out.add("%d\t%.1f\t%.1f\t%.1f\t%.1f", rows, (after.transactions-before.transactions)/share,
			(after.activeMillis-before.activeMillis)/share, (after.wal-before.wal)/1000/share, after.connections/count)
		return errors.Join(beforeErr, err)
	}
}
