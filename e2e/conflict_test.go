package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

// flatSite keeps all files in one folder of its bucket, so that templates cannot prove their keys apart.
func flatSite(t *testing.T, files ...string) *site {
	s := newSite(t, 0)
	s.edit("up/{id}/{file}", "up/{file}")
	s.edit("up/{id}/{version}_{file}", "up/{version}_{file}")
	for i, file := range files {
		s.sql("INSERT INTO images VALUES ($1, $2)", i+1, file)
		s.bucket.Put("up/"+file, photo(i))
	}
	return s
}

func TestNoVersionOverwritesAnotherRowsOriginal(t *testing.T) {
	t.Parallel()
	type edits map[string]string
	cases := map[string]struct {
		edits edits
		flags []string
	}{
		"plainly":                     {},
		"to has a prefix":             {edits: edits{"rows:": "to: s3://${BUCKET}/up/\nrows:", "up/{version}_{file}": "'{version}_{file}'"}},
		"from has a prefix":           {edits: edits{"${BUCKET}": "${BUCKET}/up\nto: S3://${BUCKET}/", "up/{file}": "'{file}'"}},
		"the row is left out":         {edits: edits{"table: images": "table: images\n  where: id <> 3"}},
		"the row is beyond the trial": {flags: []string{"--ids", "1..2"}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := flatSite(t, "a.jpg", "b.jpg", "thumb_a.jpg")
			for old, replacement := range c.edits {
				s.edit(old, replacement)
			}
			s.job(3, "run", c.flags...).says("would overwrite", "thumb_a.jpg")
			s.wantFailures("1 conflict")
			if written := s.written(); slices.Contains(written, "up/thumb_a.jpg") || !slices.Contains(written, "up/thumb_b.jpg") {
				t.Errorf("wrote %q", written)
			}
		})
	}
}

func TestTwoOriginalsNeverShareAVersion(t *testing.T) {
	t.Parallel()
	s := flatSite(t, "a.jpg", "a.png", "b.jpg", "b.jpg")
	s.edit("{version}_{file}", "{version}_{stem}.jpg")
	s.job(3, "run").counted(counts{Done: 2, Failed: 2})
	s.wantFailures("1 conflict", "2 conflict") // Rows 3 and 4 name the same original.
	s.wantWritten([]string{"up/large_b.jpg", "up/thumb_b.jpg"})

	s.edit("{stem}", "{name}")
	s.job(0, "run").counted(counts{Done: 4})
	s.wantFailures()
}

func TestRowsThatCropOneFileDifferentlyConflict(t *testing.T) {
	t.Parallel()
	s := flatSite(t, "a.jpg", "a.jpg", "b.jpg", "b.jpg")
	s.sql("ALTER TABLE images ADD box text DEFAULT '40x40+0+0'; UPDATE images SET box = '40x40+9+9' WHERE id = 2")
	s.edit("thumb: fill:20x20", "thumb: {resize: 'fill:20x20', crop: '{box}'}")
	s.job(3, "run").counted(counts{Done: 2, Failed: 2})
	s.wantFailures("1 conflict", "2 conflict")
}

func TestAnOriginalThatArrivesDuringTheRunIsSafe(t *testing.T) {
	t.Parallel()
	s := flatSite(t, "a.jpg")
	// The first page's survey of upload settings asks for thumb_a.jpg, after the scan and some pages before z.jpg.
	s.sql("INSERT INTO images SELECT generate_series(2, 2999), ''; INSERT INTO images VALUES (3000, 'z.jpg'); INSERT INTO images SELECT generate_series(3001, 5000), ''")
	s.bucket.Put("up/z.jpg", photo(2))
	var once sync.Once
	s.proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if faultproxy.Key(r) == "up/thumb_a.jpg" {
			once.Do(func() {
				s.bucket.Put("up/thumb_z.jpg", photo(3))
				s.sql("INSERT INTO images VALUES (5001, 'thumb_z.jpg')")
			})
		}
		return faultproxy.Pass
	})
	s.job(3, "run")
	s.wantFailures("3000 conflict")
	if !bytes.Equal(s.bucket.Get("up/thumb_z.jpg"), photo(3)) {
		t.Error("the new original was overwritten")
	}
}

func TestAFolderIsOnePlaceHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("photos/a.jpg", photo(1))
	sh.write("photos/thumb_a.jpg", photo(2))
	must(t, os.Symlink("photos", sh.path("link")))
	must(t, os.Mkdir(sh.path("other"), 0o755))
	for _, to := range []string{"photos", "./photos/", sh.path("photos"), "link", "other/../photos", "link/."} {
		sh.run(3, "run", "--from", "photos", "--to", to, "--size", "thumb=fill:20x20").says("conflict")
		sh.write("job.yaml", fmt.Appendf(nil, "{from: photos, to: '%s', keys: {version: '{file}'}, versions: {thumb: 'fill:20x20'}}", to))
		sh.job(2, "run").says("would overwrite its original")
		wantSameFiles(t, sh.files("photos"), map[string][]byte{"a.jpg": photo(1), "thumb_a.jpg": photo(2)})
	}
}

func TestNoKeyEscapesAFolder(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	s.write("job.yaml", []byte("{from: photos, to: out, rows: {postgres: '${DATABASE_URL}', table: images}, versions: {thumb: 'fill:20x20'}}"))
	s.write("photos/a.jpg", photo(1))
	s.write("outside/b.jpg", photo(2))
	s.sql("INSERT INTO images VALUES (1, 'a.jpg'), (2, '../outside/b.jpg'), (3, $1)", s.path("outside/b.jpg"))
	s.job(3, "run").counted(counts{Done: 1, Failed: 2})
	if outside, out := s.files("outside"), s.files("out"); len(outside) != 1 || !bytes.Equal(outside["b.jpg"], photo(2)) || len(out) != 1 {
		t.Errorf("%d files are outside and %d inside", len(outside), len(out))
	}
}
