package e2e

import (
	"bytes"
	"encoding/base64"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const markupName = `<img src=x onerror=alert(1)>"'&.jpg`

var (
	pageTag       = regexp.MustCompile(`<([a-zA-Z][a-z0-9]*)([^>]*)>`)
	pageReference = regexp.MustCompile(`\b(?:src|href)="([^"]*)"`)
)

// readPage checks that a page stands alone and holds only its own markup. It returns its text and its pictures.
func (s *shell) readPage(name string) (text string, pictures [][]byte) {
	s.t.Helper()
	page := string(s.read(name))
	for _, foreign := range []string{"<script", "url(", "@import", "<img src=x", "ZgotmplZ", "\u202e"} {
		if strings.Contains(page, foreign) {
			s.t.Errorf("%s holds %q", name, foreign)
		}
	}
	for _, reference := range pageReference.FindAllStringSubmatch(page, -1) {
		kind, data, _ := strings.Cut(html.UnescapeString(reference[1]), ",")
		if !strings.HasPrefix(kind, "data:") {
			s.t.Errorf("%s refers to %s", name, reference[1])
		}
		picture, err := base64.StdEncoding.DecodeString(data)
		if must(s.t, err); len(picture) > 0 {
			pictures = append(pictures, picture)
		}
	}
	return html.UnescapeString(pageTag.ReplaceAllString(page, "")), pictures
}

func wantPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func TestThePlanPageShowsTheVeryFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	const place = "taken at 48.85N 2.35E"
	comment := append([]byte{0xff, 0xfe, 0, byte(2 + len(place))}, place...)
	old := picture(9, 10, 10, ".png")
	s.sql("INSERT INTO images VALUES (1, $1), (2, $2)", markupName, "\u202egpj.exe")
	s.bucket.Put("up/1/"+markupName, slices.Insert(photo(1), 2, comment...))
	s.bucket.Put("up/1/thumb_"+markupName, old)
	s.bucket.Put("up/1/large_"+markupName, []byte(`<svg onload="alert(1)"/>`))

	s.job(0, "plan", "--html", "plan.html")
	text, pictures := s.readPage("plan.html")
	wantPhrases(t, text, "up/1/thumb_"+markupName, `"up/2/\u202egpj.exe"`, "96 × 64 jpeg", "10 × 10 png", "20 × 20 jpeg", "not a readable image", "Prices assumed")
	s.wantNoSecrets("the page", text)
	s.job(3, "run")
	if len(pictures) != 4 || shape(pictures[0]) != "jpeg 96x64" || bytes.Contains(pictures[0], []byte(place)) {
		t.Fatalf("the page has %d pictures, or its first is not the original without its metadata", len(pictures))
	}
	for i, want := range [][]byte{s.bucket.Get("up/1/large_" + markupName), old, s.bucket.Get("up/1/thumb_" + markupName)} {
		if !bytes.Equal(pictures[1+i], want) {
			t.Errorf("picture %d is %s, and not the file, %s", 1+i, shape(pictures[1+i]), shape(want))
		}
	}
}

func TestTheStatusPageReportsARun(t *testing.T) {
	t.Parallel()
	s := newSite(t, 5)
	s.sql("INSERT INTO images VALUES (6, $1); INSERT INTO images SELECT generate_series(7, 30), 'gone.jpg'", markupName)
	s.bucket.Put("up/6/"+markupName, []byte("text"))
	s.job(0, "status", "--html", "status.html")
	text, _ := s.readPage("status.html")
	wantPhrases(t, text, "has not run yet")

	s.job(3, "run")
	s.run(0, "status", "job.yaml", "--html", "status.html").says("5 done, 25 failed", "Wrote status.html")
	text, _ = s.readPage("status.html")
	wantPhrases(t, text, "30 of 30 (100%)", "finished", "originals a second", "Download", "an original", "missing", "And 4 more", "unsupported", "up/6/"+markupName)
	wantPhrases(t, string(s.read("status.html")), `<i class="done" style="height: `, `<i class="failed" style="height: `)
	s.wantNoSecrets("the page", text)
}
