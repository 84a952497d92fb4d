package e2e

import (
	"fmt"
	"io"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/creack/pty"

	"github.com/reprint/reprint/internal/testenv"
)

func TestRowsBecomeVersionsUnderAwkwardNames(t *testing.T) {
	t.Parallel()
	names := []string{"a b.jpg", "a+b.JPG", "100%.png", "a%20b.jpg", "crépuscule.jpeg", "写真.png", "q?x=1&y#z.jpg", `it's "$HOME" {id}.jpg`}
	for scheme, bucket := range map[string]func(testing.TB) *testenv.Bucket{"http": testenv.S3, "https": testenv.S3OverHTTPS} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			s := newSiteOn(t, 0, testenv.Postgres(t), bucket(t))
			s.sql("INSERT INTO images VALUES (-1, NULL), (-2, ''), (-3, ' ')")
			for id, name := range names {
				s.sql("INSERT INTO images VALUES ($1, $2)", id, name)
				s.bucket.Put(fmt.Sprintf("up/%d/%s", id, name), picture(id, 96, 64, path.Ext(name)))
			}
			s.job(0, "run").counted(counts{Done: len(names), Skipped: 3}).says("Finished", "reprint verify job.yaml")
			for id, name := range names {
				format := map[bool]string{true: "png", false: "jpeg"}[path.Ext(name) == ".png"]
				for version, size := range map[string]string{"large": "60x40", "thumb": "20x20"} {
					key := fmt.Sprintf("up/%d/%s_%s", id, version, name)
					if got, kind := shape(s.bucket.Get(key)), *s.head(key).ContentType; got != format+" "+size || kind != "image/"+format {
						t.Errorf("%s is %s, served as %s", key, got, kind)
					}
				}
			}
			if keys := s.bucket.Keys(); len(keys) != 3*len(names) || !strings.HasPrefix(s.bucket.Endpoint, scheme+":") {
				t.Errorf("%s holds %q", s.bucket.Endpoint, keys)
			}
			s.job(0, "verify", "--deep")
		})
	}
}

func (s *site) head(key string) *s3.HeadObjectOutput {
	s.t.Helper()
	head, err := s.bucket.Client.HeadObject(s.t.Context(), &s3.HeadObjectInput{Bucket: &s.bucket.Name, Key: &key})
	must(s.t, err)
	return head
}

func TestAQueryResumesOnUUIDAndTextIDs(t *testing.T) {
	t.Parallel()
	for kind, id := range map[string]string{"uuid": "md5(id::text)::uuid", "text": "'é ' || md5(id::text)"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, 12)
			s.edit("table: images", "query: SELECT "+id+" AS id, id AS n, file FROM images")
			s.edit("{id}", "{n}")
			s.edit("{id}", "{n}")
			s.hold(uploadsAfter(7))
			p := s.startJob("run")
			s.awaitSaved(p, 7)
			p.kill()
			s.proxy.SetHook(nil)
			s.job(0, "run").counted(counts{Done: 5})
			s.wantComplete()
		})
	}
}

func TestFlagsNarrowARun(t *testing.T) {
	t.Parallel()
	s := newSite(t, 12)
	s.job(0, "run", "--limit", "2").counted(counts{Done: 2}).says("make the rest")
	s.wantWritten(versionKeys(1, 2))
	s.job(0, "run", "--ids", "9..11").counted(counts{Done: 3})
	s.wantWritten(versionKeys(9, 11))
	s.job(0, "run", "--only", "thumb").counted(counts{Done: 12})
	s.wantWritten(versionKeys(1, 12, "thumb"))
	s.job(0, "run")
	s.wantComplete()
	s.wantWritten(versionKeys(1, 12, "large"))
	s.job(0, "run", "--restart").counted(counts{Done: 12})
	s.wantWritten(versionKeys(1, 12))
	s.job(2, "run", "--only", "thumbs").says("thumb")
	s.job(2, "run", "--ids", "a..b").says("--ids")
}

func TestListingABucketLeavesOutItsOwnVersions(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.bucket.Put("up/notes.txt", []byte("no picture"))
	s.bucket.Put("up/folder/", nil)
	s.bucket.Put("upper/p.jpg", photo(0))
	args := []string{"run", "--from", s.bucket.URL() + "/up", "--size", "thumb=fill:20x20", "--json"}
	s.run(0, args...).counted(counts{Done: 3})
	s.wantWritten(versionKeys(1, 3, "thumb"))
	s.addRows(1)
	s.run(0, args...).counted(counts{Done: 1, Skipped: 3})
	s.wantWritten(versionKeys(4, 4, "thumb"))
}

func TestCountingRowsDoesNotDelayTheStart(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.edit("table: images", "table: images\n  where: current_query() NOT LIKE 'SELECT count(%' OR pg_sleep(3600) IS NULL")
	held := s.hold(uploads)
	p := s.startJob("run")
	p.await("upload while it counts", func() bool {
		return held.holding() && len(s.sql("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")) > 0
	})
	held.open()
	p.wait(0).counted(counts{Done: 3})
}

func TestProgressIsPlainLinesInALog(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	held := s.hold(uploadsAfter(3))
	p := s.startJob("run")
	p.awaitLog("rows=3 total=4")
	held.open()
	if r := p.wait(0).says("per_second=", "failed=0", "slowest=upload"); strings.ContainsAny(r.stderr, "\x1b\r") {
		t.Errorf("the log has terminal codes: %q", r.stderr)
	}
}

func TestProgressIsABarOnATerminal(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.bucket.Delete(originalKey(1))
	s.hold(uploadsAfter(3))
	cmd := exec.CommandContext(t.Context(), binary, "run", "job.yaml")
	cmd.Dir, cmd.Env = s.dir, s.env
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	must(t, err)
	p := &process{t: t, cmd: cmd, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		_, _ = io.Copy(&p.stderr, terminal) // Linux ends a terminal with an error.
		_, _ = cmd.Wait(), terminal.Close()
	}()
	bar := regexp.MustCompile(`3/4 █+░+ [\d.]+/s +\S+ left +1 failed +slowest: upload`)
	p.await("draw a bar", func() bool { return bar.MatchString(p.stderr.String()) })
	p.kill()
}
