package db_test

import (
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/retry"
	"github.com/reprint/reprint/internal/testenv"
)

func TestConnectNamesTheRemedyAndNeverThePassword(t *testing.T) {
	t.Parallel()
	address := testenv.Postgres(t)
	parsed, err := url.Parse(address)
	must(t, err)
	password, _ := parsed.User.Password()
	for says, wrong := range map[string]string{
		"user and password":     edit(t, address, func(u *url.URL) { u.User = url.UserPassword(u.User.Username(), password+"x") }),
		"database's name":       edit(t, address, func(u *url.URL) { u.Path = "/absent" }),
		"special characters":    strings.Replace(address, password, "p@"+password+"#/", 1),
		"a colon":               strings.Replace(address, password, "12/"+password, 1),
		"postgres://USER":       strings.Replace(address, "postgres://", "postgis://", 1),
		"remove that parameter": address + "&pool=5",
		"percent-encoded":       strings.Replace(address, password, password+"%zz", 1),
	} {
		_, err := db.Connect(t.Context(), wrong, db.Options{})
		if wantError(t, err, says); err != nil && strings.Contains(err.Error(), password) {
			t.Errorf("the password is in %q", err)
		}
	}
}

// asNewUser returns the address for a user who has only the given grants, in which ROLE stands for it.
func asNewUser(t *testing.T, grants string) string {
	role := "user_" + strings.ToLower(rand.Text())
	address := database(t, images+strings.ReplaceAll("CREATE USER ROLE PASSWORD 'secret';"+grants, "ROLE", role))
	return edit(t, address, func(u *url.URL) { u.User = url.UserPassword(role, "secret") })
}

func TestAReadOnlyDatabaseGivesRowsButRefusesState(t *testing.T) {
	t.Parallel()
	for name, grants := range map[string]string{
		"no right to write": "GRANT SELECT ON images TO ROLE",
		"as on a replica":   "ALTER USER ROLE SUPERUSER; ALTER USER ROLE SET default_transaction_read_only = on",
	} {
		t.Run(name, func(t *testing.T) {
			postgres := connect(t, asNewUser(t, grants))
			if got := walk(t, selectRows(t, postgres, table("images")), db.Span{}, 2); len(got) != 4 {
				t.Errorf("read %q", got)
			}
			_, err := postgres.State(t.Context(), "job", db.ReadWrite)
			wantError(t, err, "--state")
			wantError(t, postgres.CheckStateAccess(t.Context()), "--state")
		})
	}
}

func TestOwningTheSchemaIsEnoughForState(t *testing.T) {
	t.Parallel()
	address := asNewUser(t, "CREATE SCHEMA reprint AUTHORIZATION ROLE")
	acquire(t, inPostgres(t, address).open(t, "job"), 0, false)
	_, err := connect(t, address).Select(t.Context(), table("images"))
	wantError(t, err, "GRANT SELECT")
}

func TestAnOutageIsWaitedOutOrReported(t *testing.T) {
	t.Parallel()
	server := testenv.OwnPostgres(t)
	execute(t, server.URL, images)
	retried := make(chan struct{})
	signal := sync.OnceFunc(func() { close(retried) })
	patient, err := db.Connect(t.Context(), server.URL, db.Options{OnRetry: func(error) { signal() }})
	must(t, err)
	defer patient.Close()
	hasty, err := db.Connect(t.Context(), server.URL, db.Options{Patience: 100 * time.Millisecond})
	must(t, err)
	defer hasty.Close()
	rows, hastyRows := selectRows(t, patient, table("images")), selectRows(t, hasty, table("images"))
	state, err := patient.State(t.Context(), "job", db.ReadWrite)
	must(t, err)
	defer state.Close()
	lease := acquire(t, state, 0, false)

	server.Stop()
	_, err = hastyRows.Page(t.Context(), db.Span{}, 10)
	if _, ok := errors.AsType[*retry.OutageError](err); !ok {
		t.Errorf("got %v, want an outage", err)
	}
	_, err = db.Connect(t.Context(), server.URL, db.Options{})
	wantError(t, err, "server is running")

	var waiting errgroup.Group
	waiting.Go(func() error { return lease.Save(t.Context(), db.Progress{}) })
	waiting.Go(func() error { _, err := rows.Page(t.Context(), db.Span{}, 10); return err })
	<-retried
	server.Start()
	must(t, waiting.Wait())
	must(t, lease.Release(t.Context()))
}
