// Package testenv gives tests real databases and buckets. A server that is not installed fails
// the test. Every helper fails the test on an error, and cleans up when the test ends.
package testenv

import (
	"testing"

	"github.com/reprint/reprint/internal/testenv/servers"
)

// Postgres returns the URL of an empty database, for a superuser.
func Postgres(t testing.TB) string {
	t.Helper()
	server, err := servers.SharedPostgres()
	check(t, err)
	url, drop, err := servers.NewDatabase(t.Context(), server)
	check(t, err)
	cleanup(t, drop)
	return url
}

// PgBouncer returns a URL that reaches the same database through a pooler in transaction mode.
func PgBouncer(t testing.TB, url string) string {
	t.Helper()
	pooler, err := servers.StartPgBouncer(url)
	check(t, err)
	cleanup(t, pooler.Close)
	return pooler.URL
}

// PostgresServer is a server that belongs to one test.
type PostgresServer struct {
	// URL reaches an empty database, and stays the same across restarts.
	URL    string
	t      testing.TB
	server *servers.Postgres
}

// OwnPostgres starts a server that the test may stop.
func OwnPostgres(t testing.TB) *PostgresServer {
	t.Helper()
	server, err := servers.StartPostgres()
	check(t, err)
	cleanup(t, server.Close)
	return &PostgresServer{URL: server.URL, t: t, server: server}
}

// Stop shuts the server down, ending every session.
func (s *PostgresServer) Stop() {
	s.t.Helper()
	check(s.t, s.server.Stop())
}

// Start brings the server back, and waits until it answers.
func (s *PostgresServer) Start() {
	s.t.Helper()
	check(s.t, s.server.Start())
}

// Restart is Stop and then Start.
func (s *PostgresServer) Restart() {
	s.t.Helper()
	s.Stop()
	s.Start()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func cleanup(t testing.TB, undo func() error) {
	t.Cleanup(func() {
		if err := undo(); err != nil {
			t.Errorf("cleaning up: %v", err)
		}
	})
}
