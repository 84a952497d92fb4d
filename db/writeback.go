package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// ErrRowChanged is why a row was not written: its file is no longer the one that was read.
var ErrRowChanged = errors.New("the row's file changed while its versions were being made, so it was not written back; reprint retry does the new file")

// ParameterType is the SQL type of a statement's parameter. The zero one is left for Postgres to infer.
type ParameterType uint32

// The types of parameters.
const (
	Text    ParameterType = pgtype.TextOID
	Integer ParameterType = pgtype.Int4OID
	JSON    ParameterType = pgtype.JSONBOID
	// RowID is the type of the rows' ids.
	RowID = ^ParameterType(0)
)

// Update is a statement that writes to the application's tables, once for each row.
type Update struct {
	rows      *Rows
	sql       string
	types     []uint32
	unchanged func(before, now Row) bool
}

// Write is one use of an Update.
type Write struct {
	// Row is as it was read.
	Row Row
	// Arguments are nil for NULL.
	Arguments []*string
	// Done gets nil after the commit, or if the row is gone. Otherwise it gets ErrRowChanged, or what the row's data caused.
	Done func(error)
}

// PrepareUpdate has Postgres check a statement's syntax, names, types and privileges without running it.
func (r *Rows) PrepareUpdate(ctx context.Context, sql string, types []ParameterType, unchanged func(before, now Row) bool) (*Update, error) {
	u := &Update{rows: r, sql: statement(sql), unchanged: unchanged}
	for _, t := range types {
		if t == RowID {
			t = map[IDKind]ParameterType{IntegerID: pgtype.Int8OID, UUID: pgtype.UUIDOID}[r.idKind]
		}
		u.types = append(u.types, uint32(t))
	}
	var readOnly string
	err := r.db.retrier.Do(ctx, func(ctx context.Context) error {
		return r.db.pool.QueryRow(ctx, "SHOW transaction_read_only").Scan(&readOnly)
	})
	if err == nil && readOnly == "on" {
		return nil, setupErrorf("write_back: %s is read-only; name the primary in rows.postgres", r.db)
	}
	if err == nil {
		err = r.db.read(ctx, pageTimeout, func(ctx context.Context, tx pgx.Tx) error {
			return tx.Conn().PgConn().ExecParams(ctx, "EXPLAIN (COSTS OFF) "+u.sql, make([][]byte, len(u.types)), u.types, nil, nil).Read().Err
		})
	}
	switch code := sqlState(err); {
	case err == nil:
		return u, nil
	case code == codeNoPrivilege:
		return nil, setupErrorf("write_back: %v; GRANT this user what the statement does, such as UPDATE on those columns", err)
	case code != "" && !isTransient(err):
		return nil, setupErrorf("write_back: %v; it must be one UPDATE, INSERT or SELECT, and a parameter can be cast, as in @id::text", err)
	}
	return nil, fmt.Errorf("write_back: %w", err)
}

// Apply runs the statement for rows that have not changed, in one transaction if it can. A batch that
// meets a locked row or bad data is halved until that row stands alone. An error is no one row's fault.
func (u *Update) Apply(ctx context.Context, writes []Write) error {
	var outcomes []error
	var split bool
	err := u.rows.db.lockRetrier.Do(ctx, func(ctx context.Context) (err error) {
		outcomes, err = u.persist(ctx, writes)
		if split = len(writes) > 1 && (isContention(err) || isAboutData(err)); split {
			return nil
		}
		return err
	})
	switch {
	case split:
		half := len(writes) / 2
		if err := u.Apply(ctx, writes[:half]); err != nil {
			return err
		}
		return u.Apply(ctx, writes[half:])
	case isAboutData(err):
		outcomes = []error{fmt.Errorf("write_back: %w", err)}
	case err != nil:
		return fmt.Errorf("write_back: %w", err)
	}
	for i, write := range writes {
		write.Done(outcomes[i])
	}
	return nil
}

// persist waits out an outage, and leaves contention to its caller.
func (u *Update) persist(ctx context.Context, writes []Write) (outcomes []error, _ error) {
	var contention error
	err := u.rows.db.retrier.Do(ctx, func(ctx context.Context) (err error) {
		if outcomes, err = u.commit(ctx, writes); isContention(err) {
			contention, err = err, nil
		}
		return err
	})
	return outcomes, cmp.Or(err, contention)
}

// commit reads the rows again and writes in the same snapshot. If the application commits a
// change to one in between, Postgres refuses the write, and the next attempt sees the change.
func (u *Update) commit(ctx context.Context, writes []Write) ([]error, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	outcomes := make([]error, len(writes))
	return outcomes, pgx.BeginTxFunc(ctx, u.rows.db.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		// While this waits for one row, the application may be waiting for the others.
		// Nor may a process that freezes keep them locked.
		if _, err := tx.Exec(ctx, "SET LOCAL lock_timeout = '250ms'; SET LOCAL idle_in_transaction_session_timeout = '10s'"); err != nil {
			return err
		}
		current, err := u.current(ctx, tx, writes)
		if err != nil {
			return err
		}
		batch, queued := &pgconn.Batch{}, false
		for i, write := range writes {
			switch now, exists := current[write.Row.ID]; {
			case !exists:
			case !u.unchanged(write.Row, now):
				outcomes[i] = ErrRowChanged
			default:
				batch.ExecParams(u.sql, asBytes(write.Arguments), u.types, nil, nil)
				queued = true
			}
		}
		if !queued {
			return nil
		}
		return tx.Conn().PgConn().ExecBatch(ctx, batch).Close()
	})
}

// current includes the rows that Where now leaves out, since the statement itself may cause that.
func (u *Update) current(ctx context.Context, tx pgx.Tx, writes []Write) (map[string]Row, error) {
	ids := make([]string, len(writes))
	for i, write := range writes {
		ids[i] = write.Row.ID
	}
	rows, err := tx.Query(ctx, u.rows.query("q.id = ANY($1) ORDER BY wanted IS TRUE"), ids)
	if err != nil {
		return nil, err
	}
	found, err := pgx.CollectRows(rows, u.rows.decode)
	byID := make(map[string]Row, len(found))
	for _, row := range found {
		byID[row.ID] = row
	}
	return byID, err
}

func asBytes(arguments []*string) [][]byte {
	values := make([][]byte, len(arguments))
	for i, argument := range arguments {
		if argument != nil {
			values[i] = []byte(*argument)
		}
	}
	return values
}

func isContention(err error) bool {
	return strings.HasPrefix(sqlState(err), classRollback) || sqlState(err) == codeLockNotAvailable
}

// isAboutData knows the classes for cardinality, data, constraints, triggers, view checks, size limits and RAISE.
func isAboutData(err error) bool {
	code := sqlState(err)
	return code != "" && slices.Contains([]string{"21", classData, "23", "27", "44", "54", "P0"}, code[:2])
}
