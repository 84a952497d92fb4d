package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

func gzipped(t testing.TB, text string) []byte {
	var file bytes.Buffer
	writer := gzip.NewWriter(&file)
	_, err := writer.Write([]byte(text))
	must(t, err)
	must(t, writer.Close())
	return file.Bytes()
}

func TestManifestFromASpreadsheetFillsALayout(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.write("job.yaml", []byte("\ufeff# Avatars\r\n\r\nFrom: store\r\nRows: {manifest: users.csv}\r\n"+
		"keys: {layout: carrierwave, model: User, attachment: avatar}\r\nversions:\r\n  thumb: fill:20x20\r\n  big: {resize: 'fit:48x48', when: is_paying}\r\n"))
	s.write("users.csv", []byte("\ufeffUsers, January;;\r\n;;\r\nID;Avatar;Is Paying\r\n31;a.jpg;TRUE\r\n\r\n7;b,c.jpg;FALSE\r\n8;;\r\n"))
	const dir = "uploads/user/avatar/"
	s.store(dir+"31/a.jpg", dir+"7/b,c.jpg")
	s.wantMade(0, map[string]string{dir + "31/thumb_a.jpg": "jpeg 20x20", dir + "31/big_a.jpg": "jpeg 48x32", dir + "7/thumb_b,c.jpg": "jpeg 20x20"})
	s.job(0, "run").counted(counts{Skipped: 2})

	s.write("users.csv", []byte("id,avatar,is_paying\n31,a.jpg,true\n7,b,c.jpg,false\n"))
	s.job(2, "run").says("users.csv:3", "put quotes")
}

func TestManifestOnS3ResumesUnlessItChanged(t *testing.T) {
	t.Parallel()
	const rows = 30
	s := newSite(t, rows)
	s.edit("  postgres: ${DATABASE_URL}\n  table: images\n", "  manifest: s3://${BUCKET}/rows.jsonl.gz\n")
	var lines []string
	for id := 1; id <= rows; id++ {
		lines = append(lines, fmt.Sprintf(`{"id": %d, "file": "p.jpg"}`, id))
	}
	interrupt := func() {
		var cut atomic.Bool
		s.proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
			switch {
			case r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".gz") && !cut.Swap(true):
				return faultproxy.Cut
			case r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, originalKey(20)):
				return faultproxy.Stall
			}
			return faultproxy.Pass
		})
		s.bucket.Put("rows.jsonl.gz", gzipped(t, strings.Join(lines[1:], "\n")))
		p := s.startJob("run", "--restart", "--state", s.database)
		p.await("save all rows but one", func() bool {
			return s.sql("SELECT to_regclass('reprint.ranges') IS NOT NULL")[0] == "t" && slices.Contains(s.sql("SELECT passed FROM reprint.ranges"), "28")
		})
		p.kill()
		s.proxy.SetHook(nil)
	}

	interrupt()
	s.bucket.Put("rows.jsonl.gz", []byte(strings.Join(lines[1:], "\r\n\r\n"))) // The same entries.
	s.job(0, "run", "--state", s.database).counted(counts{Done: 1}).says("resuming")

	interrupt()
	s.bucket.Put("rows.jsonl.gz", gzipped(t, strings.Join(lines, "\n")))
	s.job(0, "run", "--state", s.database).counted(counts{Done: rows}).says("rows have changed")
	s.bucket.Delete("rows.jsonl.gz")
	s.wantComplete()
}

func TestInventoryIsAListing(t *testing.T) {
	t.Parallel()
	s, photos, reports := newShell(t), testenv.S3(t), testenv.S3(t)
	s.env = append(s.env, photos.Env()...)
	for _, key := range []string{"up/a b+é.jpg", "up/thumb_a b+é.jpg", "up/c.jpg", "other/d.jpg"} {
		photos.Put(key, photo(1))
	}
	csv := func(records ...string) []byte {
		return gzipped(t, `"`+photos.Name+`",`+strings.Join(records, "\n\""+photos.Name+`",`))
	}
	reports.Put("data/1.csv.gz", csv(`"other/d.jpg","","true","false"`, `"up/a+b%2B%C3%A9.jpg","v2","true","false"`, `"up/gone.jpg","v2","true","true"`))
	reports.Put("data/2.csv.gz", csv(`"up/gone.jpg","v1","false","false"`, `"up/thumb_a+b%2B%C3%A9.jpg","","true","false"`,
		`"up/notes.txt","","true","false"`, `"up%2Fc.jpg","","true","false"`))
	reports.Put("day/manifest.json", fmt.Appendf(nil, `{
  "sourceBucket" : %q,
  "fileFormat" : "CSV",
  "fileSchema" : "Bucket, Key, VersionId, IsLatest, IsDeleteMarker",
  "files" : [ {"key" : "data/1.csv.gz"}, {"key" : "data/2.csv.gz"} ]
}`, photos.Name))
	s.write("job.yaml", fmt.Appendf(nil, "from: %s/up\nrows: {manifest: %q}\nversions: {thumb: 'fill:20x20'}\n", photos.URL(), reports.URL()+"/day/manifest.json"))

	s.job(3, "run").counted(counts{Done: 1, Failed: 1}).says("may be an original")
	s.job(0, "run", "--replace").counted(counts{Done: 1, Skipped: 1})
	got := map[string]string{}
	for _, key := range photos.Keys() {
		got[key] = shape(photos.Get(key))
	}
	wantShapes(t, got, map[string]string{
		"up/a b+é.jpg": "jpeg 96x64", "up/thumb_a b+é.jpg": "jpeg 20x20", "up/c.jpg": "jpeg 96x64", "up/thumb_c.jpg": "jpeg 20x20", "other/d.jpg": "jpeg 96x64",
	})
}

func TestWatermarkIsReadBesideTheJobFileAndRemadeWhenItChanges(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.store("a.jpg")
	s.write("jobs/job.yaml", []byte("from: ../store\nto: ../out\nversions:\n  plain: fit:48x48\n  marked: {resize: 'fit:48x48', watermark: {image: logo.png, scale: 0.5}}\n"))
	s.run(2, "run", "jobs/job.yaml").says("versions.marked", "logo.png")
	s.write("jobs/logo.png", picture(5, 40, 40, ".png"))
	s.run(0, "run", "jobs/job.yaml")
	first := s.read("out/marked_a.jpg")
	if bytes.Equal(first, s.read("out/plain_a.jpg")) {
		t.Error("the watermark is not there")
	}
	s.run(0, "run", "--from", "store", "--to", "flags", "--size", "marked=fit:48x48,watermark=jobs/logo.png,watermark.scale=0.5")
	if !bytes.Equal(first, s.read("flags/marked_a.jpg")) {
		t.Error("--size gives another picture than the job file")
	}
	s.write("jobs/logo.png", picture(6, 40, 40, ".png"))
	s.run(0, "run", "jobs/job.yaml").says("making marked for every row")
	if bytes.Equal(first, s.read("out/marked_a.jpg")) {
		t.Error("the old watermark is still there")
	}
}
