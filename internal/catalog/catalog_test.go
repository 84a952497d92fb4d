package catalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/conflict"
	"github.com/reprint/reprint/internal/job"
)

// open makes a folder with job.yaml, whose from is its subfolder store, and the given files.
func open(t *testing.T, text string, files map[string]string) (*catalog.Catalog, error) {
	t.Helper()
	dir := t.TempDir()
	files["job.yaml"], files["store/.keep"] = "from: store\n"+text, ""
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	j, err := job.Load(filepath.Join(dir, "job.yaml"), job.Overrides{}, os.LookupEnv)
	must(t, err)
	c, err := catalog.Open(t.Context(), j, catalog.Options{})
	if err == nil {
		t.Cleanup(func() { must(t, c.Close()) })
	}
	return c, err
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestListingTakesWhatMayBeAnImage(t *testing.T) {
	want := []string{"a.JPG", "b", "c.odd", "d.txt/e.png", "f.t"}
	files := map[string]string{}
	for _, name := range append([]string{"a.txt", "b.MAP", ".DS_Store", "._a.jpg", "x/Thumbs.db", "__MACOSX/a.jpg", "README", "x.pdf"}, want...) {
		files["store/"+name] = ""
	}
	c, err := open(t, "versions: {a: 9x9}", files)
	must(t, err)
	for span, want := range map[db.Span][]string{{}: want, {From: "b", Through: "d.txt/e.png"}: want[1:4], {From: "a", After: "b"}: want[2:]} {
		rows, err := c.Source.Page(t.Context(), span, 100)
		if got := catalog.IDs(rows); !slices.Equal(got, want) || err != nil {
			t.Errorf("%+v: got %q, %v; want %q", span, got, err, want)
		}
	}
}

func TestFilteredPagesMissNoRow(t *testing.T) {
	const entries = 2500
	c, err := open(t, "rows: {manifest: list}\nversions: {a: 9x9}", map[string]string{"list": strings.Repeat("a.jpg\n", entries)})
	must(t, err)
	all, err := c.Source.Page(t.Context(), db.Span{}, entries)
	must(t, err)
	rapid.Check(t, func(r *rapid.T) {
		suffix := rapid.StringMatching(`[0-9]{0,4}`).Draw(r, "suffix")
		keep := func(_ context.Context, page []db.Row) ([]db.Row, error) {
			return slices.DeleteFunc(page, func(row db.Row) bool { return !strings.HasSuffix(row.ID, suffix) }), nil
		}
		want, _ := keep(t.Context(), slices.Clone(all))
		var got []db.Row
		for page, err := range catalog.Pages(t.Context(), catalog.Filter(c.Source, keep), db.Span{}) {
			must(r, err)
			got = append(got, page...)
		}
		if !slices.Equal(catalog.IDs(got), catalog.IDs(want)) {
			r.Fatalf("got %d rows, want %d", len(got), len(want))
		}
	})
}

func TestTemplatesThatAlwaysConflictAreRefused(t *testing.T) {
	for text, says := range map[string]string{
		"keys: {version: '{file}'}\nversions: {a: 9x9}":                                                          "overwrite its original",
		"keys: {version: 'x/{file}'}\nversions: {a: 9x9, b: 5x5}":                                                "both be stored",
		"versions: {a: {resize: 9x9, watermark: {scale: 0.5}}}":                                                  "watermark.image",
		"rows: {manifest: list}\nversions: {a: {resize: 9x9, when: big}}":                                        "no header",
		"rows: {manifest: gone}\nversions: {a: 9x9}":                                                             "no such file",
		"keys: {version: 'x/{file}'}\nrows: {manifest: csv}\nversions: {a: '9x9,when=big', b: '5x5,when=small'}": "",
	} {
		_, err := open(t, text, map[string]string{"list": "a.jpg", "csv": "file,big,small"})
		if (err == nil) != (says == "") || (err != nil && !strings.Contains(err.Error(), says)) {
			t.Errorf("%q: got %v, want %q", text, err, says)
		}
	}
}

// Whether the templates prove it or the index does, and whichever versions a run takes, an
// original passes exactly if none of its versions shares a key with any other file of the job.
func TestConflictsAreFoundExactly(t *testing.T) {
	originals := []string{"{id}/{file}", "{id}_{file}", "{id}{file}", "p/{id_partition}/o/{file}", "{id_partition}/{file}", "{file}"}
	versions := []string{
		"{dir}/{version}_{stem}{ext}", "{dir}/{version}/{stem}{ext}", "{id}/{version}_{name}", "{id}/{version}{ext}",
		"{id}{version}_{file}", "p/{id_partition}/{version}/{stem}{ext}", "{version}/{id}/{file}", "{version}/{stem}{ext}", "{dir}/a_{name}",
	}
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"x.jpg", "x.png", "a_x.jpg", "1_x.jpg", "1x.jpg", "a/x.jpg", "a.jpg", "000/x.jpg", "o/x.jpg"}), 0, 3)
	ids := rapid.SliceOfNDistinct(rapid.SampledFrom([]int64{1, 11, 111, 1_000_000_000, 1_000_000, 1234567890120, 1234567890121}), 1, 4, rapid.ID)
	rapid.Check(t, func(r *rapid.T) {
		text := fmt.Sprintf("rows: {manifest: rows, file_type: list}\nkeys: {original: %q, version: %q}\n"+
			"versions: {a: '9x9,format=jpg', a_1: '9x9,when=big', o: {resize: 9x9, when: big, key: %q}}",
			rapid.SampledFrom(originals).Draw(r, "original"), rapid.SampledFrom(versions).Draw(r, "version"), rapid.SampledFrom(versions).Draw(r, "own key"))
		var rows strings.Builder
		for _, id := range slices.Sorted(slices.Values(ids.Draw(r, "ids"))) {
			files, _ := json.Marshal(names.Draw(r, "files"))
			fmt.Fprintf(&rows, `{"id": %d, "file": %s, "big": %t}`+"\n", id, files, rapid.Bool().Draw(r, "big"))
		}
		c, err := open(t, text, map[string]string{"rows": rows.String()})
		if err != nil {
			r.Skip(err)
		}
		checker, err := conflict.Open(t.Context(), c, nil, func(int64) {})
		must(r, err)
		defer checker.Close()
		page, err := c.Source.Page(t.Context(), db.Span{}, 10)
		must(r, err)

		claims := map[string]map[string]bool{}
		claim := func(key, by string) {
			if claims[key] == nil {
				claims[key] = map[string]bool{}
			}
			claims[key][by] = true
		}
		whole := c.Expand(page, c.Job.Versions)
		catalog.Each(whole, func(_ string, original *catalog.Original) {
			claim(original.Key, "an original")
			for _, target := range original.Targets {
				claim(target.Key, target.Name+" of "+original.Key)
			}
		})
		isShared := func(target catalog.Target) bool { return len(claims[target.Key]) > 1 }
		entries := c.Expand(page, c.Job.Versions[:rapid.IntRange(1, 3).Draw(r, "versions taken")])
		must(r, checker.Check(t.Context(), entries))
		for i, entry := range entries {
			for j, original := range entry.Originals {
				if original.Failure == nil && slices.ContainsFunc(original.Targets, isShared) {
					r.Fatalf("%s passed: %v", original.Key, claims)
				}
				if original.Failure != nil && !slices.ContainsFunc(whole[i].Originals[j].Targets, isShared) {
					r.Fatalf("%s failed for nothing: %v", original.Key, original.Failure)
				}
			}
		}
	})
}
