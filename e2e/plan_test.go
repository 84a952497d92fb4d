package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/jackc/pgx/v5"
)

// planned is what plan --json prints.
type planned struct {
	Rows       int
	RowsPassed int `json:"rows_passed"`
	LookedUp   int `json:"looked_up"`
	Processed  int
	Exact      bool
	Originals  struct{ Make, Skip, Fail int }
	Versions   []struct {
		Name                  string
		Create, Replace, Keep int
	}
	Estimate struct {
		Gets, Puts    int
		DownloadBytes int     `json:"download_bytes"`
		UploadBytes   int     `json:"upload_bytes"`
		Seconds       float64 `json:"seconds_at_best"`
		Bottleneck    string
		Dollars       float64 `json:"request_usd"`
	}
	Conflicts struct {
		Proven bool `json:"proven_by_templates"`
		Count  int
		First  []failure
	}
	Dropped  []struct{ Name, Value string } `json:"dropped_settings"`
	Refusals []string
	Failures []failure `json:"sample_failures"`
	Samples  []struct{ ID string }
}

func (s *shell) plan(flags ...string) planned {
	s.t.Helper()
	return decode[planned](s.job(0, "plan", flags...))
}

// wantPlanKept plans a run in full, does it, and compares the two.
func (s *site) wantPlanKept(status int, flags ...string) planned {
	s.t.Helper()
	before := s.bucket.Keys()
	s.proxy.ResetCounts()
	p := s.plan(append(flags, "--sample", "100")...)
	s.wantWritten()
	s.job(status, "run", flags...).counted(counts{Done: p.Originals.Make, Failed: p.Originals.Fail, Skipped: p.Originals.Skip})
	written, size := s.written(), 0
	did := map[string]int{}
	for _, key := range written {
		size += len(s.bucket.Get(key))
		name, _, _ := strings.Cut(key[strings.LastIndexByte(key, '/')+1:], "_")
		did[fmt.Sprint(name, slices.Contains(before, key))]++
	}
	for _, v := range p.Versions {
		if created, replaced := did[v.Name+"false"], did[v.Name+"true"]; v.Create != created || v.Replace != replaced {
			s.t.Errorf("%q: planned %+v, and the run created %d and replaced %d", flags, v, created, replaced)
		}
	}
	if !p.Exact || p.Estimate.Puts != len(written) || p.Estimate.UploadBytes != size {
		s.t.Errorf("%q: planned %+v (exact: %t), and the run wrote %d files of %d bytes", flags, p.Estimate, p.Exact, len(written), size)
	}
	return p
}

// reader makes a role that cannot write, and returns its address.
func (s *site) reader(grants string) string {
	s.t.Helper()
	role, password := "reader_"+strings.ToLower(rand.Text()), rand.Text()
	s.sql(strings.ReplaceAll("CREATE ROLE <role> LOGIN PASSWORD '"+password+"'; ALTER ROLE <role> SET default_transaction_read_only = on; "+grants, "<role>", role))
	s.t.Cleanup(func() { // A role outlives the test's database.
		ctx := context.WithoutCancel(s.t.Context())
		conn, err := pgx.Connect(ctx, s.database)
		must(s.t, err)
		_, err = conn.Exec(ctx, "DROP OWNED BY "+role+"; DROP ROLE "+role)
		must(s.t, errors.Join(err, conn.Close(ctx)))
	})
	return s.databaseURL(func(u *url.URL) { u.User = url.UserPassword(role, password) })
}

func TestPlanChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, 6)
	s.bucket.Put(versionKey(1, "thumb"), photo(0))
	reader := slices.Concat(s.env, []string{"DATABASE_URL=" + s.reader("GRANT pg_read_all_data TO <role>")})
	look := func() string {
		return fmt.Sprint(s.sql(`SELECT query_to_xml(format('TABLE %I.%I', schemaname, tablename), true, false, '')::text FROM pg_tables
			WHERE schemaname IN ('public', 'reprint') UNION ALL SELECT nspname::text FROM pg_namespace ORDER BY 1`), s.objects())
	}
	planAsEach := func() {
		before := look()
		s.proxy.ResetCounts()
		for _, env := range [][]string{s.env, reader} {
			as := shell{t: t, dir: s.dir, env: env}
			as.run(0, "plan", "job.yaml", "--html", "plan.html").says("Nothing was changed", `"up/`, "Prices assumed")
		}
		for request := range s.proxy.Counts() {
			if request.Method != http.MethodGet && request.Method != http.MethodHead {
				t.Errorf("plan sent %v", request)
			}
		}
		if after := look(); after != before {
			t.Errorf("plan changed\n%s\ninto\n%s", before, after)
		}
	}
	planAsEach()
	s.job(0, "run", "--limit", "3")
	planAsEach()
	if entries, err := os.ReadDir(s.dir); err != nil || len(entries) != 2 {
		t.Errorf("the working folder holds %v (%v), want the job and the page", entries, err)
	}
}

func TestPlanLeavesFoldersAlone(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.write("photos/a.jpg", photo(1))
	s.write("photos/b.jpg", photo(2))
	s.write("job.yaml", []byte("from: photos\nto: out/new\nversions: {thumb: \"fill:20x20\"}\n"))
	if p := s.plan(); p.Originals.Make != 2 || p.Versions[0].Create != 2 || p.Estimate.Dollars != 0 {
		t.Errorf("planned %+v", p)
	}
	if _, err := os.Stat(s.path("out")); err == nil {
		t.Error("plan made the folder for the versions")
	}
	s.job(0, "run")
	state := s.read("out/new/.reprint/state.db")
	if p := s.plan(); p.Originals.Skip != 2 || p.Versions[0].Keep != 2 {
		t.Errorf("after the run, planned %+v", p)
	}
	if !bytes.Equal(state, s.read("out/new/.reprint/state.db")) {
		t.Error("plan changed the state")
	}
}

func TestARunDoesWhatWasPlanned(t *testing.T) {
	t.Parallel()
	s := newSite(t, 12)
	s.bucket.Put(versionKey(1, "thumb"), photo(0))
	s.bucket.Put(versionKey(9, "large"), photo(0))
	s.bucket.Delete(originalKey(7))
	s.bucket.Put(originalKey(8), []byte("<html>"))

	s.wantPlanKept(0, "--ids", "1..2", "--missing")
	s.wantPlanKept(0, "--limit", "3", "--only", "thumb")
	first := s.wantPlanKept(3)
	if got := fmt.Sprint(first.Failures); first.Rows != 12 || !strings.Contains(got, "7 up/7/p.jpg missing") || !strings.Contains(got, "8 up/8/p.jpg unsupported") {
		t.Errorf("planned %d rows and the failures %s", first.Rows, got)
	}
	// With nothing looked up on a first run, there is a GET for each row and a PUT for each version.
	if want := (12*0.0004 + 20*0.005) / 1000; math.Abs(first.Estimate.Dollars-want) > 1e-12 {
		t.Errorf("the requests cost $%g, want $%g", first.Estimate.Dollars, want)
	}

	s.bucket.Put(originalKey(7), photo(7))
	s.bucket.Put(originalKey(8), photo(8))
	s.bucket.Delete(versionKey(2, "large"))
	if p := s.wantPlanKept(0); p.Originals.Make != 3 {
		t.Errorf("to catch up, planned %+v", p.Originals)
	}
	s.edit("fill:20x20", "fill:30x30")
	if p := s.wantPlanKept(0); p.Versions[0].Keep != 12 || p.Versions[1].Replace != 12 {
		t.Errorf("after an edit, planned %+v", p.Versions)
	}
	s.wantPlanKept(0, "--shard", "2/3", "--restart")
}

func TestPlanStartsAtTheCheckpoint(t *testing.T) {
	t.Parallel()
	s := newSite(t, 12)
	s.hold(uploadsAfter(5))
	run := s.startJob("run")
	s.awaitSaved(run, 5)
	run.kill()
	s.proxy.SetHook(nil)
	if p := s.wantPlanKept(0); p.Rows != 7 || p.RowsPassed != 5 {
		t.Errorf("planned %d rows after %d, want 7 after 5", p.Rows, p.RowsPassed)
	}
}

func TestPlanSamplesTheWholeTable(t *testing.T) {
	t.Parallel()
	const rows = 40_000
	s := newSite(t, 0)
	// Only the last quarter has a file, so the first rows would say that none has.
	s.sql("INSERT INTO images SELECT n, CASE WHEN n > $2::int THEN 'p.jpg' ELSE 'gone.jpg' END FROM generate_series(1, $1::int) n", rows, rows*3/4)
	s.write("photos/p.jpg", photo(1))
	s.edit("s3://${BUCKET}", "photos\nto: out")
	s.edit("original: up/{id}/{file}", `original: "{file}"`)
	for _, shards := range []int{1, 2} {
		p := s.plan("--sample", "8", "--shard", fmt.Sprint("1/", shards))
		if want := rows / shards; p.Exact || p.LookedUp != 200 || p.Processed != 8 || math.Abs(float64(p.Rows-want)) > 0.02*rows*float64(shards-1) {
			t.Errorf("planned %d rows of about %d, looked up %d and processed %d", p.Rows, want, p.LookedUp, p.Processed)
		}
		// Three standard deviations of a sample of 200 are nine points.
		if share := float64(p.Originals.Make) / float64(p.Rows); math.Abs(share-0.25) > 0.1 || p.Estimate.DownloadBytes/p.Originals.Make != len(photo(1)) {
			t.Errorf("planned %+v and %+v, where a quarter can be made", p.Originals, p.Estimate)
		}
		first, _ := strconv.Atoi(p.Samples[0].ID)
		if last, _ := strconv.Atoi(p.Samples[7].ID); last-first < rows/8 {
			t.Errorf("the samples lie together: %v", p.Samples)
		}
	}
}

func TestPlanCountsConflictsBeyondItsSample(t *testing.T) {
	t.Parallel()
	s := flatSite(t, "a.jpg", "thumb_a.jpg", "b.jpg")
	s.sql("INSERT INTO images SELECT n, n || '.jpg' FROM generate_series(4, 3000) n")
	p := s.plan("--ids", "3")
	if c := p.Conflicts; c.Proven || c.Count != 1 || c.First[0].ID != "1" || !strings.Contains(c.First[0].Reason, `"up/thumb_a.jpg", the original of row "2"`) {
		t.Errorf("found the conflicts %+v", c)
	}

	folder := newShell(t)
	folder.write("photos/a.jpg", photo(1))
	folder.write("photos/thumb_a.jpg", photo(2))
	folder.write("job.yaml", []byte("from: photos\nversions: {thumb: \"fill:20x20\"}\n"))
	folder.run(0, "plan", "job.yaml").says("Conflicts:  1 in the whole job", "set replace: true")
	if p := folder.plan("--replace"); p.Conflicts.Count != 0 || p.Rows != 1 || p.Versions[0].Replace != 1 {
		t.Errorf("with --replace, planned %+v", p)
	}
}

func TestPlanForeseesRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	_, err := s.bucket.Client.PutObject(t.Context(), &s3.PutObjectInput{
		Bucket: &s.bucket.Name, Key: new(versionKey(2, "thumb")), Body: bytes.NewReader(photo(0)), CacheControl: new("max-age=60"),
	})
	must(t, err)
	if p := s.plan(); fmt.Sprint(p.Dropped) != "[{cache_control max-age=60}]" || !p.Conflicts.Proven {
		t.Errorf("planned %+v", p)
	}
	if p := s.plan("--only", "large"); len(p.Refusals) > 0 {
		t.Errorf("refused for a version that stays: %q", p.Refusals)
	}
	s.extend("upload: {cache_control: none}\nwrite_back: UPDATE images SET no_such = 1 WHERE id = @id")
	if p := s.plan(); len(p.Refusals) != 1 || !strings.Contains(p.Refusals[0], "no_such") {
		t.Errorf("refusals: %q", p.Refusals)
	}
}

func TestPlanKeepsToTheJobsCaps(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	s.sql("INSERT INTO images SELECT generate_series(1, 5000), 'p.jpg'")
	s.bucket.Put("p.jpg", photo(1))
	s.edit("original: up/{id}/{file}", `original: "{file}"`)
	s.extend("limits: {requests_per_second: 500}")
	// A GET and two PUTs for each row.
	if e := s.plan("--sample", "2").Estimate; e.Gets != 5000 || e.Puts != 10_000 || e.Seconds < 30 {
		t.Errorf("estimated %+v", e)
	}
}

func TestPlanNamesMistakes(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1)
	s.run(2, "plan", "--html", "job.yaml").says("ending in .html")
	s.run(2, "plan", "job.yaml", "--html", "nowhere/plan.html").says("its folder")
	s.run(2, "plan", "job.yaml", "--sample", "0").says("from 1 to 1000")
	s.run(0, "plan", "job.yaml", "--ids", "5..").says("There are no rows to take")
	s.edit("original: up/", "original: wrong/")
	s.run(0, "plan", "job.yaml").says("None of the sampled originals exists", `"wrong/1/p.jpg": missing`)
}
