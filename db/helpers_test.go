package db_test

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"go.uber.org/goleak"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t testing.TB, address, statements string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	_, err = conn.Exec(t.Context(), statements)
	must(t, errors.Join(err, conn.Close(t.Context())))
}

// database returns the address of a new database in which the statements have run.
func database(t testing.TB, statements string) string {
	t.Helper()
	address := testenv.Postgres(t)
	execute(t, address, statements)
	return address
}

func connect(t testing.TB, address string) *db.Postgres {
	t.Helper()
	postgres, err := db.Connect(t.Context(), address, db.Options{})
	must(t, err)
	t.Cleanup(postgres.Close)
	return postgres
}

func edit(t testing.TB, address string, change func(*url.URL)) string {
	t.Helper()
	parsed, err := url.Parse(address)
	must(t, err)
	change(parsed)
	return parsed.String()
}

func wantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got the error %v, want one that says %q", err, phrase)
		}
	}
}

// place is somewhere to keep state. Each call of it stands for another process.
type place func(job string, access db.Access) (*db.State, error)

func (p place) open(t testing.TB, job string) *db.State {
	t.Helper()
	state, err := p(job, db.ReadWrite)
	must(t, err)
	return state
}

func closing(t testing.TB, open place) place {
	return func(job string, access db.Access) (*db.State, error) {
		state, err := open(job, access)
		if err == nil {
			t.Cleanup(func() { must(t, state.Close()) })
		}
		return state, err
	}
}

func inPostgres(t testing.TB, address string) place {
	return closing(t, func(job string, access db.Access) (*db.State, error) {
		return connect(t, address).State(t.Context(), job, access)
	})
}

func inSQLite(t testing.TB, path string) place {
	return closing(t, func(job string, access db.Access) (*db.State, error) {
		return db.OpenSQLite(t.Context(), path, job, access, db.Options{})
	})
}

// everywhere runs a test on each kind of state.
func everywhere(t *testing.T, test func(*testing.T, place)) {
	t.Parallel()
	places := map[string]func(*testing.T) place{
		"sqlite":    func(t *testing.T) place { return inSQLite(t, filepath.Join(t.TempDir(), "a b?#%", "state.db")) },
		"postgres":  func(t *testing.T) place { return inPostgres(t, testenv.Postgres(t)) },
		"pgbouncer": func(t *testing.T) place { return inPostgres(t, testenv.PgBouncer(t, testenv.Postgres(t))) },
	}
	for name, where := range places {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, where(t))
		})
	}
}
