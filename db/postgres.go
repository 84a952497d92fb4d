// Package db reads an application's rows from Postgres, and keeps the state of
// runs in Postgres or SQLite. It holds no session state and no long
// transaction, so it works through PgBouncer in transaction mode.
package db

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprint/reprint/internal/retry"
)

const (
	connectTimeout = 10 * time.Second
	// maxConnections covers a page, a count, a checkpoint and a strike at once.
	maxConnections = 4
)

// Options say how long to wait for a database that has gone away, and whom to tell.
type Options struct {
	// Patience defaults to ten minutes.
	Patience time.Duration
	// Log and OnRetry may be nil.
	Log     *slog.Logger
	OnRetry func(err error)
}

// SetupError is a mistake in how a job names its database, table or columns.
type SetupError struct{ Message string }

func (e *SetupError) Error() string { return e.Message }

func setupErrorf(format string, args ...any) error {
	return &SetupError{Message: fmt.Sprintf(format, args...)}
}

// Postgres is a pool of connections to one database.
type Postgres struct {
	pool    *pgxpool.Pool
	retrier *retry.Retrier
	// lockRetrier waits for a row that the application holds.
	lockRetrier *retry.Retrier
}

// IsPostgres tells a connection string from the path of a file.
func IsPostgres(location string) bool {
	for _, mark := range []string{"://", "host=", "dbname=", "service="} {
		if strings.Contains(location, mark) {
			return true
		}
	}
	return false
}

// Connect opens a database and fails at once if it cannot be reached. No error holds the password.
func Connect(ctx context.Context, url string, options Options) (*Postgres, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || isAmbiguous(url) {
		// pgx hides passwords in this error only as far as it can parse them.
		return nil, setupErrorf("the Postgres address cannot be read; write it as postgres://USER@HOST:5432/DATABASE, " +
			"with any password after USER and a colon and its special characters percent-encoded, and check the files that its ssl options name")
	}
	config.MaxConns = maxConnections
	config.PingTimeout = connectTimeout
	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeExec // A pooler may not keep prepared statements.
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "reprint"
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	p := &Postgres{pool: pool}
	p.retrier = retry.New("Postgres", retry.Policy(options), isTransient)
	p.lockRetrier = retry.New("A locked row that write_back must update", retry.Policy(options), isContention)
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			err = refusal // without pgx's account of each attempt
		}
		return nil, fmt.Errorf("cannot connect to Postgres at %s: %w; %s", p, err, connectRemedy(err))
	}
	return p, nil
}

// isAmbiguous knows the addresses that pgx would read wrongly, and then repeat a part of the password as the host or database.
func isAmbiguous(url string) bool {
	scheme, rest, isURL := strings.Cut(url, "://")
	if !isURL || strings.Contains(scheme, "=") {
		return false
	}
	rest, _, _ = strings.Cut(rest, "?")
	user, place, hasUser := strings.Cut(rest, "@")
	return scheme != "postgres" && scheme != "postgresql" || hasUser && (strings.Contains(user, "/") || strings.Contains(place, "@"))
}

// String names the server and database, without credentials.
func (p *Postgres) String() string {
	conn := p.pool.Config().ConnConfig
	return fmt.Sprintf("%s:%d/%s", conn.Host, conn.Port, conn.Database)
}

// Pool returns the connections, for a library that brings its own queries.
func (p *Postgres) Pool() *pgxpool.Pool { return p.pool }

// Persist calls request again for as long as the server is away. It must be safe to repeat.
func (p *Postgres) Persist(ctx context.Context, request func(context.Context) error) error {
	return p.retrier.Do(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, stateTimeout)
		defer cancel()
		return request(ctx)
	})
}

// Close closes every connection.
func (p *Postgres) Close() { p.pool.Close() }

// read runs one short read-only transaction, again if the server was away.
// A positive timeout bounds each attempt.
func (p *Postgres) read(ctx context.Context, timeout time.Duration, query func(context.Context, pgx.Tx) error) error {
	return p.retrier.Do(ctx, func(ctx context.Context) error {
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
		return pgx.BeginTxFunc(ctx, p.pool, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
			return query(ctx, tx)
		})
	})
}

// SQLSTATE codes and classes.
const (
	classConnection       = "08"
	classUnsupported      = "0A"
	classData             = "22"
	classAuthorization    = "28"
	classRollback         = "40" // includes a replica cancelling a query
	classSyntaxOrAccess   = "42"
	classShutdown         = "57P0"
	codeReadOnly          = "25006"
	codeIdleTooLong       = "25P03"
	codeNoDatabase        = "3D000"
	codeNoPrivilege       = "42501"
	codeUnknownSetting    = "42704"
	codeTooManyClients    = "53300"
	codeLockNotAvailable  = "55P03"
	codeDatabaseIsDropped = "57P04"
)

func sqlState(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

func isTransient(err error) bool {
	if code := sqlState(err); code != "" {
		return strings.HasPrefix(code, classConnection) || strings.HasPrefix(code, classRollback) ||
			(strings.HasPrefix(code, classShutdown) && code != codeDatabaseIsDropped) ||
			code == codeTooManyClients || code == codeLockNotAvailable || code == codeIdleTooLong
	}
	_, isNetwork := errors.AsType[net.Error](err)
	_, isConnect := errors.AsType[*pgconn.ConnectError](err)
	return isNetwork || isConnect || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errMigrating)
}

func connectRemedy(err error) string {
	switch code := sqlState(err); {
	case strings.HasPrefix(code, classAuthorization):
		return "check the user and password, and that pg_hba.conf lets this machine in"
	case code == codeUnknownSetting:
		return "remove that parameter from the end of the address"
	case code == codeNoDatabase:
		return "check the database's name at the end of the address"
	default:
		return "check the host, port and sslmode, and that the server is running and reachable from here"
	}
}
