package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
	"github.com/reprint/reprint/internal/testenv/servers"
)

// databaseURL returns the site's address after a change.
func (s *site) databaseURL(change func(*url.URL)) string {
	s.t.Helper()
	address, err := url.Parse(s.database)
	must(s.t, err)
	change(address)
	return address.String()
}

// wantNoSecrets looks for the site's passwords in some text.
func (s *site) wantNoSecrets(where, text string) {
	s.t.Helper()
	var password string
	s.databaseURL(func(u *url.URL) { password, _ = u.User.Password() })
	for _, secret := range []string{password, servers.SecretKey} {
		if strings.Contains(text, secret) {
			s.t.Errorf("a secret is in %s:\n%s", where, text)
		}
	}
}

func TestMistakesAreNamedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	wrongPassword := s.databaseURL(func(u *url.URL) {
		password, _ := u.User.Password()
		u.User = url.UserPassword(u.User.Username(), password+"x")
	})
	env := s.env
	for _, c := range []struct {
		old, replacement, variable string
		status                     int
		says                       []string
	}{
		{variable: "DATABASE_URL=" + wrongPassword, status: 1, says: []string{"check the user and password"}},
		{variable: "DATABASE_URL=" + s.databaseURL(func(u *url.URL) { u.Path = "/absent" }), status: 1, says: []string{"database's name"}},
		{variable: "DATABASE_URL=" + s.database + "&sslmode=%zz\n", status: 2, says: []string{"postgres://USER@HOST"}},
		{old: "table: images", replacement: "table: imgaes", status: 2, says: []string{"no table", `"images"`}},
		{old: "table: images", replacement: "table: images\n  file: name", status: 2, says: []string{"rows.file", `"name"`}},
		{old: "up/{id}/{file}", replacement: "up/{owner}/{file}", status: 2, says: []string{`"owner"`}},
		{old: "table: images", replacement: "query: SELECT 7 AS id, file FROM images", status: 2, says: []string{"not unique", "id 7"}},
		{old: "table: images", replacement: "query: SELECT nullif(id, 1) AS id, file FROM images", status: 2, says: []string{"NULL"}},
		{old: "versions:", replacement: "verions:", status: 2, says: []string{"8", "versions"}},
		{old: "{version}_{file}", replacement: "{file}", status: 2, says: []string{"{version}"}},
		{variable: "AWS_SECRET_ACCESS_KEY=" + servers.SecretKey + "x", status: 1, says: []string{"rejects the credentials"}},
		{variable: "AWS_ACCESS_KEY_ID=", status: 1, says: []string{"no usable AWS credentials"}},
		{variable: "BUCKET=absent-bucket", status: 1, says: []string{"from:", "absent-bucket does not exist"}},
		{old: "rows:", replacement: "to: s3://absent-bucket\nrows:", status: 1, says: []string{"to:", "absent-bucket does not exist"}},
	} {
		s.write("job.yaml", []byte(siteJob))
		s.edit(c.old, c.replacement)
		if s.env = env; c.variable != "" {
			s.env = slices.Concat(env, []string{c.variable})
		}
		r := s.run(c.status, "run", "job.yaml").says(c.says...)
		s.wantNoSecrets("a message", r.stdout+r.stderr)
	}
	if s.wantWritten(); len(s.sql("SELECT 1 FROM pg_namespace WHERE nspname = 'reprint'")) > 0 {
		t.Error("a job that was refused left a schema behind")
	}
}

func TestAWrongRegionIsFollowedOrNamed(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	bucketIn := func(region string) faultproxy.Hook {
		return func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
			if strings.Contains(r.Header.Get("Authorization"), "/eu-west-3/") {
				return faultproxy.Pass
			}
			w.Header().Set("X-Amz-Bucket-Region", region)
			return faultproxy.Refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
		}
	}
	s.proxy.SetHook(bucketIn(""))
	s.job(1, "run").says("is not in us-east-1", "s3.region")
	s.proxy.SetHook(bucketIn("eu-west-3"))
	s.job(0, "run").counted(counts{Done: 2})
}

func TestAnIDWithNoIndexGetsAWarning(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	s.sql("ALTER TABLE images DROP CONSTRAINT images_pkey")
	s.job(0, "run").counted(counts{Done: 2}).says(`CREATE INDEX CONCURRENTLY ON images ("id")`)
}

func TestThroughPgBouncer(t *testing.T) {
	t.Parallel()
	s := newSiteOn(t, 8, testenv.PgBouncer(t, testenv.Postgres(t)), testenv.S3(t))
	s.hold(uploadsAfter(5))
	p := s.startJob("run")
	s.awaitSaved(p, 5)
	s.job(1, "run").says("already being run")
	p.kill()
	s.proxy.SetHook(nil)
	s.job(0, "run").counted(counts{Done: 3})
	s.wantComplete()
}

func TestAReadOnlyDatabaseNeedsStateElsewhere(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.sql(fmt.Sprintf("ALTER DATABASE %s SET default_transaction_read_only = on", s.sql("SELECT current_database()")[0]))
	s.job(1, "run").says("read-only", "--state")
	s.job(0, "run", "--state", "state.db").counted(counts{Done: 3})
	s.job(0, "run", "--state", testenv.Postgres(t)).counted(counts{Done: 3})
	s.wantComplete()
}

func TestSecretsStayOutOfLogsAndState(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.edit("${DATABASE_URL}", s.database)
	s.bucket.Delete(originalKey(2))
	s.proxy.SetFaults(faultproxy.Faults{Fail: 0.2})
	for _, state := range []string{s.database, "state/state.db"} {
		r := s.run(3, "run", "job.yaml", "--state", state, "--log-format", "json")
		s.wantNoSecrets("the log", r.stdout+r.stderr)
		for command, status := range map[string]int{"retry": 3, "status": 0, "failures": 0, "verify": 3} {
			r := s.run(status, command, "job.yaml", "--state", state)
			s.wantNoSecrets(command, r.stdout+r.stderr)
		}
	}
	r := s.run(2, "run", s.database)
	s.wantNoSecrets("a usage error", r.stderr)

	stored := s.sql("SELECT schema_to_xml('reprint', true, false, '')")[0]
	file := s.read("state/state.db")
	if !strings.Contains(stored, originalKey(2)) || !bytes.Contains(file, []byte(originalKey(2))) {
		t.Fatal("the state does not hold the failure")
	}
	s.wantNoSecrets("Postgres", stored)
	s.wantNoSecrets("SQLite", string(file))
}
