package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Postgres is a server of our own. Close ends it.
type Postgres struct {
	*process
	// URL reaches its first database as a superuser.
	URL     string
	program string
}

// StartPostgres makes a new cluster and starts it.
func StartPostgres() (*Postgres, error) {
	initdb, err := find("initdb", "/usr/lib/postgresql/*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin")
	if err != nil {
		return nil, err
	}
	if initdb, err = filepath.EvalSymlinks(initdb); err != nil {
		return nil, err
	}
	p, err := newProcess("postgres", true)
	if err != nil {
		return nil, err
	}
	// Other users of the machine can reach loopback, and a superuser can run programs.
	password := rand.Text()
	setup := p.command("/bin/sh", "-c", `cat >password && exec "$0" "$@"`, initdb, "--pgdata=data",
		"--username=reprint", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-locale", "--no-sync")
	setup.Stdin = strings.NewReader(password)
	if said, err := setup.CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("initdb: %w\n%s", err, said), p.Close())
	}
	server := &Postgres{
		process: p,
		URL:     "postgres://reprint:" + password + "@" + p.address() + "/postgres?sslmode=disable",
		program: filepath.Join(filepath.Dir(initdb), "postgres"),
	}
	if err := server.Start(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return server, nil
}

// Start brings a stopped server back, with its data and on its port.
func (s *Postgres) Start() error {
	return s.start("INT", answers(s.URL), s.program, "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "",
		"-c", "fsync=off", "-c", "max_connections=300")
}

// Stop shuts the server down, ending every session.
func (s *Postgres) Stop() error { return s.stop() }

func answers(databaseURL string) func(context.Context) error {
	return func(ctx context.Context) error { return execute(ctx, databaseURL, "SELECT 1") }
}

func execute(ctx context.Context, databaseURL, statement string) error {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

// NewDatabase makes an empty database on a server, and returns its URL and a way to drop it.
func NewDatabase(ctx context.Context, serverURL string) (databaseURL string, drop func() error, err error) {
	u, err := url.Parse(serverURL)
	if err != nil {
		return "", nil, errors.New("the Postgres server's URL is not valid")
	}
	name := "reprint_" + strings.ToLower(rand.Text())
	u.Path = "/" + name
	drop = func() error {
		return execute(context.WithoutCancel(ctx), serverURL, "DROP DATABASE "+name+" WITH (FORCE)")
	}
	return u.String(), drop, execute(ctx, serverURL, "CREATE DATABASE "+name)
}

// PgBouncer is a pooler in transaction mode. Close ends it.
type PgBouncer struct {
	*process
	// URL reaches the database through the pooler.
	URL string
}

// StartPgBouncer puts a small pool before one database.
func StartPgBouncer(databaseURL string) (*PgBouncer, error) {
	program, err := find("pgbouncer", "/usr/sbin")
	if err != nil {
		return nil, err
	}
	target, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	p, err := newProcess("pgbouncer", true)
	if err != nil {
		return nil, err
	}
	// Round robin moves a client between connections at once, which exposes any session state.
	files := map[string]string{
		"users": fmt.Sprintf("%q %q\n", target.User, target.Password),
		"pgbouncer.ini": fmt.Sprintf(`[databases]
* = host=%s port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`, target.Host, target.Port, p.port),
	}
	for name, text := range files {
		// The folder is private, and may belong to another user.
		if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	pooled := url.URL{
		Scheme: "postgres", User: url.UserPassword(target.User, target.Password),
		Host: p.address(), Path: "/" + target.Database, RawQuery: "sslmode=disable",
	}
	if err := p.start("KILL", answers(pooled.String()), program, "pgbouncer.ini"); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return &PgBouncer{process: p, URL: pooled.String()}, nil
}
