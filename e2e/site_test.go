package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

// siteJob is a site's job.yaml.
const siteJob = `from: s3://${BUCKET}
rows:
  postgres: ${DATABASE_URL}
  table: images
keys:
  original: up/{id}/{file}
  version: up/{id}/{version}_{file}
versions:
  large: limit:60x60
  thumb: fill:20x20
`

// site is an application: the table images (id, file), a bucket behind a fault proxy, and job.yaml.
type site struct {
	*shell
	database string
	bucket   *testenv.Bucket
	proxy    *faultproxy.Proxy
	rows     int
}

// newSite has the rows 1 to n, each with photo(id) at originalKey(id).
func newSite(t testing.TB, rows int) *site {
	t.Helper()
	return newSiteOn(t, rows, testenv.Postgres(t), testenv.S3(t))
}

func newSiteOn(t testing.TB, rows int, database string, bucket *testenv.Bucket) *site {
	t.Helper()
	s := &site{shell: newShell(t), database: database, bucket: bucket, proxy: bucket.Proxy(1)}
	s.env = slices.Concat(s.env, bucket.Env(), []string{"DATABASE_URL=" + database, "BUCKET=" + bucket.Name})
	s.write("job.yaml", []byte(siteJob))
	s.sql("CREATE TABLE images (id bigint PRIMARY KEY, file text)")
	s.addRows(rows)
	return s
}

func originalKey(id int) string { return fmt.Sprintf("up/%d/p.jpg", id) }

func versionKey(id int, version string) string { return fmt.Sprintf("up/%d/%s_p.jpg", id, version) }

func (s *site) addRows(n int) {
	s.t.Helper()
	s.sql("INSERT INTO images SELECT generate_series($1::int, $2::int), 'p.jpg'", s.rows+1, s.rows+n)
	for range n {
		s.rows++
		s.bucket.Put(originalKey(s.rows), photo(s.rows))
	}
}

// sql runs statements, and returns the first column of their rows as text.
func (s *site) sql(statements string, args ...any) []string {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.database)
	must(s.t, err)
	rows, _ := conn.Query(s.t.Context(), statements, append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...)
	values, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) { return string(row.RawValues()[0]), nil })
	must(s.t, errors.Join(err, conn.Close(s.t.Context())))
	return values
}

// edit replaces text in job.yaml.
func (s *shell) edit(old, replacement string) {
	s.t.Helper()
	job := string(s.read("job.yaml"))
	if !strings.Contains(job, old) {
		s.t.Fatalf("job.yaml has no %q:\n%s", old, job)
	}
	s.write("job.yaml", []byte(strings.Replace(job, old, replacement, 1)))
}

// extend adds lines to job.yaml.
func (s *shell) extend(lines string) {
	s.t.Helper()
	s.write("job.yaml", append(s.read("job.yaml"), lines+"\n"...))
}

// job runs a command on job.yaml with --json.
func (s *shell) job(status int, command string, flags ...string) result {
	s.t.Helper()
	return s.startJob(command, flags...).wait(status)
}

func (s *shell) startJob(command string, flags ...string) *process {
	s.t.Helper()
	return s.start(append([]string{command, "job.yaml", "--json"}, flags...)...)
}

// wantComplete checks that the bucket holds each row's original, unchanged, its two versions, and nothing else.
func (s *site) wantComplete() {
	s.t.Helper()
	var want []string
	for id := 1; id <= s.rows; id++ {
		want = append(want, originalKey(id), versionKey(id, "large"), versionKey(id, "thumb"))
		if s.proxy.Count(http.MethodPut, originalKey(id)) > 0 || !bytes.Equal(s.bucket.Get(originalKey(id)), photo(id)) {
			s.t.Errorf("%s was written", originalKey(id))
		}
	}
	if slices.Sort(want); !slices.Equal(s.bucket.Keys(), want) {
		s.t.Errorf("the bucket holds %q, want %q", s.bucket.Keys(), want)
	}
}

// written returns the keys that were uploaded since it was last called, sorted.
func (s *site) written() []string {
	var keys []string
	for request := range s.proxy.Counts() {
		if request.Method == http.MethodPut {
			keys = append(keys, request.Key)
		}
	}
	s.proxy.ResetCounts()
	slices.Sort(keys)
	return keys
}

func (s *site) wantWritten(keys ...[]string) {
	s.t.Helper()
	if got, want := s.written(), slices.Sorted(slices.Values(slices.Concat(keys...))); !slices.Equal(got, want) {
		s.t.Errorf("wrote %q, want %q", got, want)
	}
}

// versionKeys returns the keys of the named versions, or of both, for the rows first to last.
func versionKeys(first, last int, names ...string) []string {
	if names == nil {
		names = []string{"large", "thumb"}
	}
	var keys []string
	for id := first; id <= last; id++ {
		for _, name := range names {
			keys = append(keys, versionKey(id, name))
		}
	}
	return keys
}

// objects returns all that the bucket holds.
func (s *site) objects() map[string][]byte {
	objects := map[string][]byte{}
	for _, key := range s.bucket.Keys() {
		objects[key] = s.bucket.Get(key)
	}
	return objects
}

func wantSameFiles(t testing.TB, got, want map[string][]byte) {
	t.Helper()
	for key, data := range want {
		if other, ok := got[key]; !ok || !bytes.Equal(other, data) {
			t.Errorf("%s (%s) should be other bytes (%s)", key, shape(other), shape(data))
		}
	}
	if len(got) != len(want) {
		t.Errorf("there are %d files, want %d", len(got), len(want))
	}
}
