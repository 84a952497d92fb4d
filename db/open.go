package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/reprint/reprint/internal/retry"
	"github.com/reprint/reprint/migrations"
)

var errMigrating = errors.New("another process is setting up the schema reprint")

// State opens one job's state in this database.
func (p *Postgres) State(ctx context.Context, job string, access Access) (*State, error) {
	s := &State{
		db: stdlib.OpenDBFromPool(p.pool), retrier: p.retrier, job: job, place: "Postgres at " + p.String(),
		dialect: dialect{
			now: "(extract(epoch FROM clock_timestamp()) * 1000)::bigint",
			// A process that freezes or loses its network in mid-write must not keep its locks.
			begin:   "SET LOCAL idle_in_transaction_session_timeout = '10s'",
			lockJob: "SELECT pg_advisory_xact_lock(hashtext('reprint'), hashtext($1))",
		},
	}
	const hasSchema = "SELECT count(*) > 0 FROM pg_tables WHERE schemaname = 'reprint' AND tablename = 'migrations'"
	return s.open(ctx, access, hasSchema, func() error {
		return p.Migrating(ctx, func() error {
			// IF NOT EXISTS would ask for the right to create it even where it exists.
			const create = "DO $$ BEGIN IF to_regnamespace('reprint') IS NULL THEN CREATE SCHEMA reprint; END IF; END $$"
			if _, err := p.pool.Exec(ctx, create); err != nil {
				return err
			}
			return s.migrate(ctx, goose.DialectPostgres)
		})
	})
}

// CheckStateAccess writes nothing, and fails if this user could not keep a run's state here.
func (p *Postgres) CheckStateAccess(ctx context.Context) error {
	var allowed bool
	err := p.Persist(ctx, func(ctx context.Context) error {
		return p.pool.QueryRow(ctx, `SELECT current_setting('transaction_read_only') = 'off' AND coalesce(
			(SELECT has_table_privilege(oid, 'INSERT') FROM pg_class WHERE relnamespace = to_regnamespace('reprint') AND relname = 'runs'),
			has_schema_privilege(to_regnamespace('reprint')::oid, 'CREATE'),
			has_database_privilege(current_database(), 'CREATE'))`).Scan(&allowed)
	})
	if err == nil && !allowed {
		return fmt.Errorf("this user cannot keep the run's state in Postgres at %s; %s", p, stateRemedy)
	}
	return err
}

// Migrating keeps other processes from changing the schema while migrate runs. If one is doing
// so, it returns an error that Persist retries. goose's own lock is a session's, which a pooler does not keep.
func (p *Postgres) Migrating(ctx context.Context, migrate func() error) error {
	return pgx.BeginFunc(ctx, p.pool, func(lock pgx.Tx) error {
		// Processes that waited for the lock could fill a pooler, and starve the one that has it.
		var ours bool
		err := lock.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock(hashtext('reprint migrations'))").Scan(&ours)
		if err != nil || !ours {
			return cmp.Or(err, errMigrating)
		}
		return migrate()
	})
}

// OpenSQLite opens one job's state in a file.
func OpenSQLite(ctx context.Context, path, job string, access Access, options Options) (*State, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return OpenSQLite(ctx, filepath.Join(path, "state.db"), job, access, options)
	case errors.Is(err, fs.ErrNotExist) && access == ReadOnly:
		return nil, ErrNoState
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, fmt.Errorf("cannot keep the run's state in %s: %w; pass --state with a file in a writable folder", path, err)
	}
	s := &State{
		db: sql.OpenDB(attached{path}), job: job, place: path,
		retrier: retry.New("the state file", retry.Policy(options), isBusy),
		dialect: dialect{now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)", lockJob: "SELECT $1"},
	}
	s.db.SetMaxOpenConns(1)
	const hasSchema = "SELECT count(*) > 0 FROM reprint.sqlite_schema WHERE name = 'migrations'"
	return s.open(ctx, access, hasSchema, func() error {
		lock := flock.New(path + "-lock")
		if err := lock.Lock(); err != nil {
			return err
		}
		return errors.Join(s.migrate(ctx, goose.DialectSQLite3), lock.Close())
	})
}

// open brings the schema to this release's version, writing nothing where it already is.
func (s *State) open(ctx context.Context, access Access, hasSchema string, migrate func() error) (*State, error) {
	files, err := fs.Glob(migrations.Files, "*.sql")
	if err != nil {
		return nil, err
	}
	err = s.retrier.Do(ctx, func(ctx context.Context) error {
		stored, err := s.schemaVersion(ctx, hasSchema)
		switch {
		case err != nil || stored == len(files):
			return err
		case stored > len(files):
			return errors.New("a newer reprint wrote it; upgrade this one")
		case stored == 0 && access == ReadOnly:
			return ErrNoState
		}
		return migrate()
	})
	if err != nil {
		return nil, errors.Join(s.explain(err), s.db.Close())
	}
	return s, nil
}

func (s *State) schemaVersion(ctx context.Context, hasSchema string) (version int, err error) {
	var exists bool
	if err := s.db.QueryRowContext(ctx, hasSchema).Scan(&exists); err != nil || !exists {
		return 0, err
	}
	err = s.db.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM reprint.migrations").Scan(&version)
	return version, err
}

func (s *State) migrate(ctx context.Context, dialect goose.Dialect) error {
	provider, err := goose.NewProvider(dialect, s.db, migrations.Files,
		goose.WithTableName("reprint.migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// attached opens a SQLite file under the schema name "reprint", so that one query serves both databases.
type attached struct{ path string }

func (attached) Driver() driver.Driver { return &sqlite.Driver{} }

func (a attached) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := a.Driver().Open(":memory:?_txlock=immediate&_pragma=busy_timeout(10000)")
	if err != nil {
		return nil, err
	}
	execer, ok := conn.(driver.ExecerContext)
	if !ok {
		return nil, errors.Join(errors.New("the SQLite driver cannot run statements"), conn.Close())
	}
	_, err = execer.ExecContext(ctx, "ATTACH $1 AS reprint", []driver.NamedValue{{Ordinal: 1, Value: a.path}})
	if err == nil {
		// Not WAL, which network file systems cannot share. Commits are synced, as the record of written versions needs.
		_, err = execer.ExecContext(ctx, "PRAGMA reprint.journal_mode = TRUNCATE", nil)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func isBusy(err error) bool { return sqliteCode(err) == sqlite3.SQLITE_BUSY }

func isForbidden(err error) bool {
	return sqliteCode(err) == sqlite3.SQLITE_CANTOPEN || sqliteCode(err) == sqlite3.SQLITE_READONLY
}

func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}
