package e2e

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

func TestBadImagesAreRecordedAndRetried(t *testing.T) {
	t.Parallel()
	s := newSite(t, 10)
	s.bucket.Delete(originalKey(2))
	s.bucket.Put(originalKey(3), photo(3)[:len(photo(3))-300])
	s.bucket.Put(originalKey(4), nil)
	s.bucket.Put(originalKey(5), []byte("<html>Not found</html>"))
	s.refuse(http.StatusForbidden, "InvalidObjectState", func(_ string, row int) bool { return row == 6 })
	s.job(3, "run").counted(counts{Done: 5, Failed: 5}).says("reprint failures job.yaml", "reprint retry job.yaml")
	s.wantFailures("2 missing", "3 corrupt", "4 corrupt", "5 unsupported", "6 archived")
	s.run(0, "failures", "job.yaml").says("corrupt: 2\n", "missing: 1\n", originalKey(2), "restore it")
	s.run(0, "status", "job.yaml").says("finished", "5 done, 5 failed", "2 corrupt")
	if got := s.failures("--cause", "corrupt"); len(got) != 2 {
		t.Errorf("the corrupt ones are %+v", got)
	}

	s.proxy.SetHook(nil)
	s.proxy.ResetCounts()
	s.bucket.Put(originalKey(2), photo(2))
	s.sql("DELETE FROM images WHERE id = 5")
	s.bucket.Delete(versionKey(1, "thumb")) // This is not retry's business.
	s.job(3, "retry").counted(counts{Done: 2, Failed: 2, Skipped: 1})
	s.wantWritten(versionKeys(2, 2), versionKeys(6, 6))
	s.wantFailures("3 corrupt", "4 corrupt")

	s.bucket.Put(originalKey(3), photo(3))
	s.sql("DELETE FROM images WHERE id = 4")
	s.job(0, "run").counted(counts{Done: 2, Skipped: 6})
	s.wantFailures()
	s.job(0, "retry").counted(counts{})
}

func TestAFailureSurvivesAKill(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.bucket.Delete(originalKey(1))
	s.hold(uploadsAfter(3))
	p := s.startJob("run")
	s.awaitSaved(p, 3)
	p.kill()
	s.proxy.SetHook(nil)
	s.job(3, "run").counted(counts{Done: 1}).says("1 missing")
}

func TestFailuresAreTextInASpreadsheetAndATerminal(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	s.edit("original: up/{id}/{file}", "original: '{file}'")
	names := []string{"=1+1.jpg", "+a.jpg", "-a.jpg", "@a.jpg", "\t=a.jpg", "a,\"b\"\n.jpg", "\x1b[2J.jpg"}
	for id, name := range names {
		s.sql("INSERT INTO images VALUES ($1, $2)", id, name)
	}
	r := s.job(3, "run")
	if text := r.stderr + s.run(0, "failures", "job.yaml").stdout; strings.Contains(text, "\x1b") {
		t.Errorf("a file's name reaches the terminal as a command: %q", text)
	}
	records, err := csv.NewReader(strings.NewReader(s.run(0, "failures", "job.yaml", "--csv").stdout)).ReadAll()
	must(t, err)
	for i, f := range s.failures() {
		record := records[1+i]
		if f.Original != names[i] || strings.ReplaceAll(record[1], "'", "") != names[i] {
			t.Errorf("%q is %q in JSON and %q in CSV", names[i], f.Original, record[1])
		}
		for _, cell := range record {
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
				t.Errorf("the cell %q is a formula", cell)
			}
		}
	}
	if len(records) != 1+len(names) {
		t.Errorf("the CSV is %q", records)
	}
}

func TestARunStopsWhenMostImagesFail(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	s.sql("INSERT INTO images SELECT generate_series(1, 600), 'p.jpg'")
	s.refuse(http.StatusNotFound, "NoSuchKey", func(string, int) bool { return true })
	s.job(1, "run").says("job is probably wrong", "/p.jpg", "keys.original", "--keep-going")
	if tried := s.proxy.Total(http.MethodGet); tried > 400 {
		t.Errorf("it stopped only after %d requests", tried)
	}
	s.job(3, "run", "--keep-going").says("600 missing")
}

func TestMendingAWrongJobLosesNoRow(t *testing.T) {
	t.Parallel()
	s := newSite(t, 140)
	s.refuse(http.StatusForbidden, "AccessDenied", func(method string, _ int) bool { return method == http.MethodGet })
	s.job(1, "run").says("job is probably wrong", "s3:GetObject")
	s.proxy.SetHook(nil)
	s.job(0, "run").counted(counts{Done: 140})
	s.wantComplete()
}

func TestFailFastStopsAtTheFirstFailure(t *testing.T) {
	t.Parallel()
	s := newSite(t, 6)
	s.bucket.Delete(originalKey(2))
	s.hold(uploadsAfter(2))
	s.job(1, "run", "--fail-fast").says("--fail-fast", originalKey(2))
	s.wantFailures("2 missing")
	s.proxy.SetHook(nil)
	s.job(3, "run")
	s.bucket.Put(originalKey(2), photo(2))
	s.job(0, "retry")
	s.wantComplete()
}

func TestAnOriginalThatS3CannotServeIsOneFailure(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if faultproxy.Key(r) == originalKey(2) {
			return faultproxy.InternalError
		}
		return faultproxy.Pass
	})
	s.job(3, "run").counted(counts{Done: 2, Failed: 1})
	s.wantFailures("2 unreadable")
}

func TestVerifySaysWhenFilesMayBeOlderOnes(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	s.job(0, "run")
	if out := s.job(0, "verify").stdout; strings.Contains(out, "caveat") {
		t.Errorf("after a whole run, verify gave %s", out)
	}
	s.job(0, "verify", "--state", "other.db").says("no run of this job")
	s.job(0, "run", "--state", "other.db", "--shard", "1/2")
	s.job(0, "verify", "--state", "other.db").says("does not show a whole run")
	s.edit("fill:20x20", "fill:30x30")
	s.job(0, "verify").says("no run has made thumb", "--deep")
}

func TestAColumnOfBlanksIsPointedOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	s.sql("UPDATE images SET file = NULL")
	s.run(0, "plan", "job.yaml").says("rows.file")
	s.job(0, "run").counted(counts{Skipped: 2}).says("rows.file")
	s.job(0, "verify").says("nothing to check")
}

func TestVerifyFindsWhatIsMissingOrWrong(t *testing.T) {
	t.Parallel()
	s := newSite(t, 5)
	s.job(3, "verify").says(`"problems":10`)
	s.job(0, "run")
	s.job(0, "verify", "--deep").says(`"versions":10`, `"problems":0`)

	large := s.bucket.Get(versionKey(2, "large"))
	s.bucket.Put(versionKey(2, "large"), large[:len(large)-100])
	s.bucket.Put(versionKey(3, "thumb"), picture(3, 21, 20, ".jpg"))
	s.bucket.Put(versionKey(4, "thumb"), picture(4, 20, 20, ".png"))
	s.job(0, "verify")
	s.bucket.Delete(versionKey(1, "thumb"))
	s.proxy.ResetCounts()
	s.job(3, "verify").says(`"problems":1`, versionKey(1, "thumb"))
	s.run(3, "verify", "job.yaml", "--deep").says(`missing: row "1"`, `corrupt: row "2"`, `wrong-size: row "3"`, "should be 20x20", `wrong-format: row "4"`)
	s.wantWritten()

	s.job(0, "run", "--restart", "--ids", "1..4")
	s.job(0, "verify", "--deep")
}
