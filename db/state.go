package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/reprint/reprint/internal/retry"
)

// stateTimeout ends a transaction on a connection that has gone silent.
const stateTimeout = 30 * time.Second

const stateRemedy = "pass --state with a file or a writable database, or let this user own a schema named reprint"

// ErrNoState means that nothing has ever run against a database or file.
var ErrNoState = errors.New("no run has started")

// Access says whether opening the state may create and migrate it.
type Access bool

// The two ways to open the state.
const (
	ReadOnly  Access = false
	ReadWrite Access = true
)

// State is what is kept about one job, in the schema "reprint". Every write can
// be repeated, since a lost connection leaves it unknown whether it committed.
type State struct {
	db      *sql.DB
	dialect dialect
	retrier *retry.Retrier
	job     string
	place   string
}

// dialect is the SQL that Postgres and SQLite do not share.
type dialect struct {
	now     string // Unix milliseconds
	begin   string // opens each write, if set
	lockJob string // holds off other planners until the transaction ends; takes the job as $1
}

// String says where the state is kept.
func (s *State) String() string { return s.place }

// Close releases the state's connections.
func (s *State) Close() error { return s.db.Close() }

// tx is a transaction on one job's state. Each of its statements takes the job as $1.
type tx struct {
	ctx   context.Context //nolint:containedctx // It lives no longer than the call that made it.
	sql   *sql.Tx
	state *State
}

func (s *State) read(ctx context.Context, work func(tx) error) error {
	return s.transact(ctx, &sql.TxOptions{ReadOnly: true}, work)
}

func (s *State) write(ctx context.Context, work func(tx) error) error {
	return s.transact(ctx, nil, func(t tx) error {
		if s.dialect.begin != "" {
			if _, err := t.sql.ExecContext(t.ctx, s.dialect.begin); err != nil {
				return err
			}
		}
		return work(t)
	})
}

// plan is write for the changes that depend on what they read.
func (s *State) plan(ctx context.Context, work func(tx) error) error {
	return s.write(ctx, func(t tx) error {
		if err := t.exec(s.dialect.lockJob); err != nil {
			return err
		}
		return work(t)
	})
}

func (s *State) transact(ctx context.Context, options *sql.TxOptions, work func(tx) error) error {
	err := s.retrier.Do(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, stateTimeout)
		defer cancel()
		begun, err := s.db.BeginTx(ctx, options)
		if err != nil {
			return err
		}
		defer func() { _ = begun.Rollback() }() // After a commit there is nothing to undo.
		if err = work(tx{ctx: ctx, sql: begun, state: s}); err == nil {
			err = begun.Commit()
		}
		if err != nil && ctx.Err() != nil {
			return ctx.Err() // database/sql has its own names for a cancelled transaction.
		}
		return err
	})
	return s.explain(err)
}

func (s *State) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, held := errors.AsType[*HeldError](err); held || errors.Is(err, ErrLeaseLost) || errors.Is(err, ErrRangeTaken) || errors.Is(err, ErrNoState) {
		return err
	}
	if code := sqlState(err); code == codeReadOnly || code == codeNoPrivilege {
		return fmt.Errorf("cannot keep the run's state in %s: %w; %s", s, err, stateRemedy)
	}
	if isForbidden(err) {
		return fmt.Errorf("cannot open the run's state in %s: %w; run as a user who may write it and its folder, or pass --state", s, err)
	}
	return fmt.Errorf("run state in %s: %w", s, err)
}

func (t tx) bind(query string, args []any) (string, []any) {
	return strings.ReplaceAll(query, ":now", t.state.dialect.now), append([]any{t.state.job}, args...)
}

func (t tx) exec(query string, args ...any) error {
	_, err := t.changes(query, args...)
	return err
}

// changes reports whether a statement touched any row.
func (t tx) changes(query string, args ...any) (bool, error) {
	query, args = t.bind(query, args)
	result, err := t.sql.ExecContext(t.ctx, query, args...)
	if err != nil {
		return false, err
	}
	touched, err := result.RowsAffected()
	return touched > 0, err
}

// collect returns a query's rows. fields gives the addresses to scan one into.
func collect[T any](t tx, fields func(*T) []any, query string, args ...any) ([]T, error) {
	query, args = t.bind(query, args)
	rows, err := t.sql.QueryContext(t.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err reports what Close would.
	var all []T
	for rows.Next() {
		var value T
		if err := rows.Scan(fields(&value)...); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

// query is collect in a transaction of its own.
func query[T any](ctx context.Context, s *State, fields func(*T) []any, sql string, args ...any) (all []T, err error) {
	err = s.read(ctx, func(t tx) error {
		all, err = collect(t, fields, sql, args...)
		return err
	})
	return all, err
}

func oneText(s *string) []any { return []any{(*text)(s)} }

// inList returns "($n, $n+1, ...)" for values that follow the job and the given arguments.
func inList(values []string, args ...any) (string, []any) {
	marks := make([]string, len(values))
	for i, value := range values {
		args = append(args, text(value))
		marks[i] = "$" + strconv.Itoa(len(args)+1)
	}
	return "(" + strings.Join(marks, ", ") + ")", args
}
