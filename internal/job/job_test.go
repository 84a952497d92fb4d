package job_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/keys"
)

const (
	secret   = "hunter2"
	listing  = "from: s3://b\nversions:\n  thumb: fill:20x20\n"
	fromRows = "from: s3://b\nrows: {postgres: '${URL}', table: t}\n"
	sample   = `name: photos
from: s3://b
rows:
  postgres: ${URL}
  table: images
  where: deleted_at IS NULL
keys:
  original: up/{id}/{file}
versions:
  large: limit:1200x900
  hero: {resize: "fill:1600x600", gravity: north, quality: 75}
upload:
  cache_control: max-age=60
`
)

func environment(name string) (string, bool) {
	value, ok := map[string]string{"URL": "postgres://u:" + secret + "@h/d", "ODD": "a: b # {c}"}[name]
	return value, ok
}

func load(t testing.TB, text string, overrides job.Overrides) (*job.Job, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "job.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return job.Load(path, overrides, environment)
}

func mustLoad(t testing.TB, text string) *job.Job {
	t.Helper()
	j, err := load(t, text, job.Overrides{})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return j
}

// changes names the parts of a job's identity that differ.
func changes(a, b *job.Job) string {
	var changed []string
	if a.Key() != b.Key() {
		changed = append(changed, "key")
	}
	if a.SourceDigest() != b.SourceDigest() {
		changed = append(changed, "source")
	}
	before, after := a.VersionDigests(a.Versions), b.VersionDigests(b.Versions)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] != after[name] {
			changed = append(changed, name)
		}
	}
	return strings.Join(changed, " ")
}

func TestOrdinaryVariationsGiveTheSameJob(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + sample,
		"CRLF":            replace("\n", "\r\n"),
		"UTF-16":          utf16,
		"blank lines":     replace("\n", "  \n\n"),
		"comment":         "# Listing photos\n---\n" + sample + "...\n",
		"key case":        replace("from:", "FROM:", "table:", "Table:", "gravity", "Gravity", "cache_control", "Cache-Control"),
		"value case":      replace("limit:1200x900", "Limit:1200X900", "north", "North", "{file}", "{FILE}"),
		"wider indent":    replace("\n  ", "\n    "),
		"one-line spec":   replace(`{resize: "fill:1600x600", gravity: north, quality: 75}`, "fill:1600x600, gravity=north,quality=75"),
		"merge":           replace(`{resize: "fill:1600x600", gravity: north,`, `{<<: {resize: "fill:1600x600", quality: 9}, gravity: north,`),
		"defaults":        replace("  table:", "  id: id\n  file: file\n  table:", "versions:", "to: s3://b/\nworkers:\nversions:"),
		"variable":        replace("images", "${TABLE:-images}"),
		"SQL semicolon":   replace("IS NULL", "IS   NULL;"),
	} {
		if changed := changes(mustLoad(t, sample), mustLoad(t, text)); changed != "" {
			t.Errorf("%s changes %s", name, changed)
		}
	}
}

func TestAnEditRemakesOnlyWhatItTouches(t *testing.T) {
	const base = fromRows + `keys: {layout: carrierwave, model: A, attachment: b}
versions:
  a: {resize: "fit:9x9", crop: "{x},0,1,1"}
  b: {resize: "fit:5x5", from: a}
  c: {resize: "fit:5x5", format: jpg, when: big}
`
	for _, c := range []struct{ old, replacement, want string }{
		{"9x9", "8x8", "a b"},
		{"{x}", "{y}", "a b"},
		{", from: a", "", "b"},
		{"jpg", "jpeg", "c"},
		{"when: big", "when: small", "c"},
		{"model: A", "model: Z", "a b c"},
		{"attachment: b", "attachment: b, force_extension: false", "c"},
		{"table: t", "table: t, where: x", "source"},
		{"table: t", "table: u", "key source"},
		{"versions:", "write_back: SELECT @id\nversions:", "a b c"},
		{"versions:", "upload: {acl: none}\nlimits: {requests_per_second: 2.5, bytes_per_second: 1MB}\nworkers: {upload: 2..9}\nversions:", ""},
	} {
		if got := changes(mustLoad(t, base), mustLoad(t, strings.Replace(base, c.old, c.replacement, 1))); got != c.want {
			t.Errorf("%q to %q changes %q, want %q", c.old, c.replacement, got, c.want)
		}
	}
}

// A change to these has every existing job remake its versions.
func TestDigestsAreStable(t *testing.T) {
	j := mustLoad(t, sample)
	got := []string{j.Key(), j.SourceDigest(), j.VersionDigests(j.Versions)["hero"]}
	if want := []string{"9cdd94ffe209484f2795948c", "c95bf234ebeae8ee1661a1c2", "10220d5dc0ff01eb32132b6f"}; !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestMistakesNameTheirPlaceAndRemedy(t *testing.T) {
	for text, says := range map[string]string{
		"":                                      "is empty",
		"Listing photos\n" + listing:            "start comments with #",
		"from: s3://b\n\tversions:\n":           "job.yaml:2: not valid YAML",
		"from: caf\xe9":                         "UTF-8",
		"from: a\n---\nfrom: b":                 "one job",
		"versions: {a: 'fit:1x1'}":              "where the originals are",
		listing + "form: x":                     `job.yaml:4: unknown key "form"; did you mean "from"`,
		listing + "table: x":                    "belongs under rows",
		listing + "From: x":                     "given twice",
		listing + "to: ${NOPE}":                 "${NOPE}, which is not set",
		listing + "to:":                         "to has no value",
		listing + "state: ''":                   "state: it is empty",
		listing + "limits: {memory: 512}":       "give a unit",
		listing + "limits: {memory: '1,5GB'}":   "not a size",
		listing + "limits: {outage: 10}":        "10m",
		listing + "workers: {upload: 9..2}":     "backwards",
		listing + "keys: {model: A}":            "need keys.layout",
		listing + "keys: {layout: spatie}":      "need rows",
		listing + "keys: {version: '{vesion}'}": `did you mean "version"`,
		listing + "write_back: SELECT @id":      "needs rows",
		listing + "rows: {table: t}":            "rows needs postgres",

		listing + "  quality: 80":                                               "is an option",
		listing + "  format: webp":                                              "is an option",
		listing + "  a: [200, 150]":                                             "fill:200x150",
		listing + "to: \"out\nname: a\n\n":                                      "job.yaml:4: not valid YAML",
		listing + "to out\n\nname: a\n":                                         "job.yaml:4: not valid YAML",
		listing + "  a: fill: 200x150":                                          "job.yaml:4: not valid YAML: write a resize with no space",
		listing + "a: fill:200x150":                                             "indent it under versions",
		listing + "to:\u00a0out\nname: a":                                       "job.yaml:4: not valid YAML: it has non-breaking",
		"```yaml\n" + listing + "```":                                           "backticks",
		listing + "rows: {postgres: $URL, table: t}":                            "in braces",
		listing + "limits: {requests_per_second: 0}":                            "above 0",
		listing + "rows: {postgres: '${URL}'}":                                  "table or query",
		listing + "rows: {manifest: m, table: t}":                               "stands in for",
		listing + "rows: {manifest: m, format: cvs}":                            `did you mean "csv"`,
		listing + "rows: {manifest: m}\nwrite_back: layout":                     "rows from Postgres",
		listing + "rows:\n  postgres:${URL}\n":                                  "space after each colon",
		listing + "  a: {resize: 'fit:1x1', when: big}":                         "has no rows",
		listing + "  a: {resize: 'fit:1x1', qualty: 3}":                         `job.yaml:4: versions.a.qualty: unknown option "qualty"; did you mean "quality"`,
		listing + "  a: {format: png}":                                          "needs a resize",
		listing + "  a/b: fit:1x1":                                              "cannot name a version",
		listing + "  a: {resize: 'fit:1x1', from: thum}":                        `did you mean "thumb"`,
		listing + "  a: fit:1x1,from=b\n  b: fit:1x1,from=a":                    "circle",
		listing + "  a: &a {resize: 9x9, versions: {b: *a}}":                    "at most",
		listing + "  a: &a {<<: *a}":                                            "anchor",
		fromRows + "write_back: layout":                                         "shrine and spatie",
		fromRows + "versions: {a: 'fit:{w}x1'}":                                 "only focus and crop",
		fromRows + "versions: {a: 'fit:1x1,when=size > 1'}":                     "name of a boolean column",
		fromRows + "versions: {a_b: 9x9, a: {resize: 9x9, versions: {b: 9x9}}}": "two versions are named a_b",
	} {
		_, err := load(t, text, job.Overrides{})
		if _, typed := errors.AsType[*job.Error](err); !typed || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: got %v, want %q", text, err, says)
		}
	}
}

func TestFlagsOverrideTheFile(t *testing.T) {
	j, err := load(t, "from: in\nto: out\nrows: {manifest: m.csv}\nversions:\n  a: {resize: 9x9, key: 'x/{name}', when: big, quality: 5}\nname: ${ODD}\n", job.Overrides{
		Settings: []job.Setting{{Flag: "--to", Key: "to", Value: "elsewhere"}},
		Sizes:    []string{"a=fill:2x2", "b=pad:3x3,focus={x},{y},background=red"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if !filepath.IsAbs(j.From.Dir) || !filepath.IsAbs(j.Rows.Manifest.File.Dir) || j.To.Dir != "elsewhere" || j.Name != "a: b # {c}" {
		t.Errorf("the file's paths must start from its folder, and a flag's from the current one: %+v", j)
	}
	if a := j.Versions[0]; a.Recipe.Fingerprint() != "resize=fill:2x2" || a.Key.String() != "x/{name}" {
		t.Errorf("a is %s at %s", a.Recipe.Fingerprint(), a.Key)
	}
	if got := j.Rows.Columns; !slices.Equal(got, []string{"big", "x", "y"}) {
		t.Errorf("the columns are %q", got)
	}
	if _, err := job.Load("", job.Overrides{Sizes: []string{"fill:2x2"}}, environment); err == nil || !strings.Contains(err.Error(), "NAME=SPEC") {
		t.Errorf("a size with no name gives %v", err)
	}
}

func TestWriteBackIsNotToldOfVersionsSentElsewhere(t *testing.T) {
	const shrine = fromRows + "keys: {layout: shrine}\nversions: {a: 9x9}\nwrite_back: layout\n"
	to := func(place string) job.Overrides {
		return job.Overrides{Settings: []job.Setting{{Flag: "--to", Key: "to", Value: place}}}
	}
	if _, err := load(t, shrine, to("s3://b/")); err != nil {
		t.Error(err)
	}
	if _, err := load(t, shrine+"to: s3://c", job.Overrides{}); err == nil || !strings.Contains(err.Error(), "original's storage") {
		t.Errorf("another storage gives %v", err)
	}
	if _, err := load(t, strings.Replace(shrine, "shrine", "spatie", 1), to("trial")); err == nil || !strings.Contains(err.Error(), "without write_back") {
		t.Errorf("a trial elsewhere gives %v", err)
	}
}

func TestNestedVersionsInheritFormatAndCondition(t *testing.T) {
	j := mustLoad(t, fromRows+"versions:\n  a: {resize: 9x9, format: png, when: x, versions: {b: {resize: 5x5, when: y, versions: {c: '2x2,format=original'}}}}")
	if got := j.VersionNames(); !slices.Equal(got, []string{"a", "a_b", "a_b_c"}) {
		t.Fatalf("the versions are %q", got)
	}
	recipe, err := j.RecipeFor(j.Versions[2], keys.Values{})
	if err != nil || recipe.Format != "" || recipe.From.Format != "png" || recipe.From.From.Resize.Width != 9 {
		t.Errorf("got %s, %v", recipe.Fingerprint(), err)
	}
	for _, c := range []struct {
		columns     map[string]string
		want, fails bool
	}{
		{map[string]string{"x": "true", "y": "1"}, true, false},
		{map[string]string{"x": "f", "y": "true"}, false, false},
		{map[string]string{"x": "true"}, false, false},
		{map[string]string{"x": "maybe"}, false, true},
	} {
		if got, err := j.Versions[2].Wanted(keys.Values{Columns: c.columns}); got != c.want || (err != nil) != c.fails {
			t.Errorf("%v: got %v, %v", c.columns, got, err)
		}
	}
}

func FuzzJobFile(f *testing.F) {
	f.Add(sample, "a=fit:1x1,focus={x},{y}")
	f.Add(fromRows+"keys: {layout: paperclip, model: A::B, attachment: c, path: ':hash.:extension', hash_secret: s, hash_data: ':id'}", "a=1x1#")
	f.Add(fromRows+"versions: {a: &a {resize: 9x9, watermark: {image: x}}, b: {<<: *a, versions: {c: 1x1}}}\nwrite_back: SELECT @id, @a_color", "c=50%,from=a")
	f.Fuzz(func(t *testing.T, text, size string) {
		j, err := load(t, text, job.Overrides{Sizes: []string{size}})
		if err != nil {
			if _, typed := errors.AsType[*job.Error](err); !typed {
				t.Fatalf("%T: %v", err, err)
			}
			return
		}
		if digests := j.VersionDigests(j.Versions); len(digests) != len(j.Versions) {
			t.Errorf("versions share a name: %q", j.VersionNames())
		}
		row := keys.Values{ID: "1", File: "a.jpg", Columns: map[string]string{}}
		for _, column := range j.Columns() {
			row.Columns[column] = "1"
		}
		original, _ := j.Original.Original(row)
		for _, v := range j.Versions {
			_, _ = j.RecipeFor(v, row)
			if _, _, err := v.Key.Version(row, original, v.Name, v.Recipe.Format); err != nil && strings.Contains(err.Error(), "is NULL or missing") {
				t.Errorf("Columns left one out: %v", err)
			}
		}
	})
}
