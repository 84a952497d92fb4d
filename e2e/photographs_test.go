package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// With -artifacts, the versions are kept to be looked at.
func TestRealPhotographs(t *testing.T) {
	t.Parallel()
	var files []string
	for _, folder := range []string{"camera", "web"} {
		found, err := filepath.Glob("../../shared/images/" + folder + "/*")
		must(t, err)
		if !*long {
			found = found[:min(3, len(found))]
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		t.Skip("there are no photographs in ../shared/images")
	}
	s := newSite(t, 0)
	s.edit("large: limit:60x60\n  thumb: fill:20x20", "large: limit:1200x900\n  card: fill:600x400\n  thumb: fill:200x150")
	name := func(file string) string { return "été 100%+ " + filepath.Base(file) }
	for id, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		s.sql("INSERT INTO images VALUES ($1, $2)", id, name(file))
		s.bucket.Put(fmt.Sprintf("up/%d/%s", id, name(file)), data)
	}
	s.job(0, "run").counted(counts{Done: len(files)})
	s.job(0, "verify", "--deep")
	for id, file := range files {
		card := s.bucket.Get(fmt.Sprintf("up/%d/card_%s", id, name(file)))
		if got := shape(card); !strings.HasSuffix(got, " 600x400") {
			t.Errorf("the card of %s is %s", file, got)
		}
		must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), fmt.Sprint(id, "-", filepath.Base(file))), card, 0o644))
	}
}
