package manifest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/manifest"
	"github.com/reprint/reprint/storage"
)

func write(t testing.TB, name, content string, columns ...string) manifest.Options {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return manifest.Options{
		File: storage.Location{Dir: path}, FileColumn: "file", IDColumn: "id", Columns: columns, From: storage.Location{Bucket: "photos"},
	}
}

func open(t testing.TB, options manifest.Options) (*manifest.Manifest, []db.Row) {
	t.Helper()
	m, err := manifest.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	rows, err := m.Page(t.Context(), db.Span{}, 1e6)
	if err != nil {
		t.Fatal(err)
	}
	return m, rows
}

func files(rows []db.Row) (names []string) {
	for _, row := range rows {
		names = append(names, row.File)
	}
	return names
}

func gzipped(text string) string {
	var file bytes.Buffer
	writer := gzip.NewWriter(&file)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return file.String()
}

// savedAs has the ways of saving any text that leave its meaning alone.
func savedAs() map[string]func(string) string {
	return map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"byte-order mark":  func(s string) string { return "\ufeff" + s },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"blank rows":       func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n \n\n") },
		"trailing spaces":  strings.NewReplacer("\n", "  \n").Replace,
		"no last newline":  func(s string) string { return strings.TrimSuffix(s, "\n") },
		"title":            func(s string) string { return "Photos to redo, May 2024\n\n" + s },
		"gzip":             gzipped,
		"gzip in two runs": func(s string) string { return gzipped(s[:5]) + gzipped(s[5:]) },
		"UTF-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		},
	}
}

func TestOrdinaryVariationsGiveTheSameRows(t *testing.T) {
	want := []db.Row{
		{ID: "1", File: "a b.jpg", Columns: map[string]string{"id": "7", "is_big": "true"}},
		{ID: "2", File: "é,;.png", Columns: map[string]string{"id": "9"}},
	}
	var digest string
	for _, text := range []string{
		"id,file,is_big\n7,a b.jpg,true\n8,,\n9,\"é,;.png\",\n",
		"ID;File;Is Big\n;;\n7;a b.jpg;true\n9;\"é,;.png\";NULL\n",
		"sep=;\nis-big;note;file;id;;\ntrue;\"two\nlines\";a b.jpg;7;;\n;;\"é,;.png\";9;;\n",
		"id\tfile\tis_big\n7\ts3://photos/a b.jpg\ttrue\nid\tfile\tis_big\n9\t./é,;.png\n",
		"id, file , is_big\n7, \"a b.jpg\", true\n9, \"é,;.png\"\n(2 rows)\n",
		`{"id": 7, "file": "a b.jpg", "is_big": true, "more": [{}]}` + "\n" + `{"ID": "9", "File": "\u00e9,;.png", "is_big": null}` + "\n",
	} {
		for name, save := range savedAs() {
			m, got := open(t, write(t, "rows", save(text), "id", "is_big"))
			if digest == "" {
				digest = m.Digest
			}
			if !reflect.DeepEqual(got, want) || m.Digest != digest || m.LastID != 9 {
				t.Errorf("%q, %s: got %v, last id %d, digest %s", text, name, got, m.LastID, m.Digest)
			}
		}
	}
}

func TestNamesAlone(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"list.txt", "#1 a, \"b\".jpg\nfile\n{x}.png\nnoext\n", []string{`#1 a, "b".jpg`, "file", "{x}.png", "noext"}},
		{"list.txt", "# made by find\n./a.jpg\n", []string{"a.jpg"}},
		{"list.txt", "my photo\nother\na.jpg\n", nil},
		{"one.csv", "File\na,b.jpg\n\"c.jpg\"\n", []string{"a,b.jpg", "c.jpg"}},
		{"inventory.csv", "\"photos\",\"a+b%2B.jpg\",\"12\"\n\"photos\",\"d%2F%20c.jpg\",\"13\"\n", []string{"a b+.jpg", "d/ c.jpg"}},
	} {
		for name, save := range savedAs() {
			want := c.want
			if want == nil {
				want = strings.FieldsFunc(c.text, func(r rune) bool { return r == '\n' })
			}
			if name == "title" && (c.want == nil || c.name == "inventory.csv") {
				continue // Nothing tells a title from such names, and S3 writes none.
			}
			if _, rows := open(t, write(t, c.name, save(c.text))); !slices.Equal(files(rows), want) {
				t.Errorf("%q, %s: got %q, want %q", c.text, name, files(rows), want)
			}
		}
	}
}

func TestLocalCopyOfAnInventory(t *testing.T) {
	options := write(t, "unused", "")
	root := filepath.Dir(options.File.Dir)
	for name, content := range map[string]string{
		"day/manifest.json": `{"sourceBucket": "photos", "fileFormat": "CSV", "fileSchema": "Bucket, Key, Size, A, B", "files": [{"key": "x/data/1.csv.gz"}]}`,
		"data/1.csv.gz":     gzipped("photos,a.jpg,1,false,true\n"),
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	options.File.Dir = filepath.Join(root, "day/manifest.json")
	if m, rows := open(t, options); m.Format != manifest.Inventory || !slices.Equal(files(rows), []string{"a.jpg"}) {
		t.Errorf("got %s with %v", m.Format, rows)
	}
}

func TestMistakesNameTheirLineAndRemedy(t *testing.T) {
	long := gzipped("id,file\n" + strings.Repeat("1,a.jpg\n", 50_000))
	for _, c := range []struct{ name, text, says string }{
		{"m.csv", "id,filename\n1,a.jpg\n", `m.csv:1: no header names the column "file"; did you mean "filename"`},
		{"m.csv", "\r\n", "m.csv: the manifest is empty"},
		{"m.csv", "ident,file\n", `m.csv:1: the job names the column "id"`},
		{"m.csv", "id,file,File ,file\n", "two columns"},
		{"m.csv", "id,file\n\n1,a,b.jpg\n", "m.csv:3: this row has 3 fields"},
		{"m.csv", "id,file\n1,a.jpg\n2,\"b.jpg\n3,c.jpg\n", "m.csv:3: "},
		{"m.csv", "id,file\n1,\"" + strings.Repeat("a.jpg\n", 200_000), "m.csv:2: an entry may be at most 1 MiB"},
		{"m.csv", "id,file\n" + strings.Repeat("a", 2<<20), "m.csv:2: an entry may be at most 1 MiB"},
		{"m.csv", "id,file\n1,caf\xe9.jpg\n", "m.csv:2: this is not UTF-8"},
		{"m.csv.gz", long[:len(long)-20], "cut short"},
		{"m.json", `[{"id": 1, "file": "a.jpg"}]`, "jq -c"},
		{"m.jsonl", "{\"id\": 1, \"file\": \"a.jpg\"}\n{\"id\": 2, \"fi", "m.jsonl:2: this line is not one JSON object"},
		{"m.jsonl", `{"id": 1, "files": "a.jpg"}`, `did you mean "files"`},
		{"m.csv", "photos,a.jpg\n", "an inventory gives only keys"},
		{"manifest.json", `{"sourceBucket": "photos", "fileFormat": "Parquet"}`, "write it as CSV"},
	} {
		_, err := manifest.Open(t.Context(), write(t, c.name, c.text, "id"))
		if _, typed := errors.AsType[*manifest.Error](err); !typed || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.says)
		}
	}
}

func TestOnlyRisingWholeNumbersCountAsDistinctIDs(t *testing.T) {
	for ids, want := range map[string]int64{"0 5 10": 10, "1.0 2.0": 2, "1 1": -1, "2 1": -1, "1 02": -1, "1 +2": -1, "1 2_x": -1, "-1 2": -1} {
		m, _ := open(t, write(t, "m.csv", "id,file\n"+strings.ReplaceAll(ids+" ", " ", ",a.jpg\n"), "id"))
		if m.LastID != want {
			t.Errorf("%s: LastID is %d, want %d", ids, m.LastID, want)
		}
	}
}

func TestAnyValuesSurviveCSV(t *testing.T) {
	value := rapid.StringMatching(`[a"é,;|{#][a "é,;\t|]{0,5}[a"é,;|]`)
	rapid.Check(t, func(r *rapid.T) {
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(r, "separator")
		records, want := [][]string{{"note", "unread", "file"}}, []db.Row{}
		for i := range rapid.IntRange(1, 4).Draw(r, "rows") {
			note, file := value.Draw(r, "note"), value.Draw(r, "file")+".jpg"
			records, want = append(records, []string{note, note + "\n\n" + note, file}), append(want, db.Row{ID: strconv.Itoa(i + 1), File: file, Columns: map[string]string{"note": note}})
		}
		if err := writer.WriteAll(records); err != nil {
			r.Fatal(err)
		}
		if _, got := open(t, write(t, "m.csv", text.String(), "note")); !reflect.DeepEqual(got, want) {
			r.Fatalf("%q gives %q", text.String(), fmt.Sprint(got))
		}
	})
}

func numbered(entries int) string {
	var text strings.Builder
	text.WriteString("id,file\n")
	for i := 1; i <= entries; i++ {
		fmt.Fprintf(&text, "%d,IMG_%d.jpg\n", i, i)
	}
	return text.String()
}

func TestSpansPagesAndLookupsAgreeWithTheWholeList(t *testing.T) {
	m, all := open(t, write(t, "m.csv", numbered(700), "id"))
	if len(all) != 700 || all[699].File != "IMG_700.jpg" {
		t.Fatalf("got %d rows", len(all))
	}
	bound := rapid.OneOf(rapid.Just(""), rapid.Just("9223372036854775807"), rapid.Map(rapid.IntRange(-2, 705), strconv.Itoa))
	number := func(id string) int { n, _ := strconv.Atoi(id); return n }
	rapid.Check(t, func(r *rapid.T) {
		span := db.Span{From: bound.Draw(r, "from"), After: bound.Draw(r, "after"), Through: bound.Draw(r, "through")}
		want := slices.DeleteFunc(slices.Clone(all), func(row db.Row) bool {
			n := number(row.ID)
			return n < number(span.From) || n <= number(span.After) || (span.Through != "" && n > number(span.Through))
		})
		limit := rapid.IntRange(1, 800).Draw(r, "limit")
		page, pageErr := m.Page(t.Context(), span, limit)
		count, countErr := m.Count(t.Context(), span)
		if !slices.Equal(files(page), files(want[:min(limit, len(want))])) || count != int64(len(want)) || errors.Join(pageErr, countErr) != nil {
			r.Fatalf("got %d rows of %d, %v, %v; want %d", len(page), count, pageErr, countErr, len(want))
		}
		ids := rapid.SliceOf(bound).Draw(r, "ids")
		want = slices.DeleteFunc(slices.Clone(all), func(row db.Row) bool { return !slices.Contains(ids, row.ID) })
		if found, err := m.Lookup(t.Context(), ids); !slices.Equal(files(found), files(want)) || err != nil {
			r.Fatalf("found %v, %v", found, err)
		}
	})
}

func FuzzManifest(f *testing.F) {
	for _, seed := range []string{"a.jpg\r\nb.jpg", "T\nid;file\n1;\"a\n\"\n", `{"id":1,"file":"a"}`, "photos,a%20,v,true,false\n", gzipped("file\na"), "\xff\xfea\x00"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, withID bool) {
		options := write(t, "m", text)
		if withID {
			options.Columns = []string{"id"}
		}
		m, err := manifest.Open(t.Context(), options)
		if _, typed := errors.AsType[*manifest.Error](err); typed {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		rows, err := m.Page(t.Context(), db.Span{}, 1e9)
		if count, _ := m.Count(t.Context(), db.Span{}); err != nil || count != int64(len(rows)) || slices.Contains(files(rows), "") {
			t.Errorf("%d rows counted, and got %v, %v", count, rows, err)
		}
	})
}

// Opening is all that a manifest adds to a resume.
func BenchmarkOpenMillion(b *testing.B) {
	rows := numbered(1e6)
	jsonLines := `{"id":` + strings.NewReplacer(",", `,"file":"`, "\n", "\"}\n{\"id\":").Replace(strings.TrimSuffix(rows[len("id,file\n"):], "\n")) + `"}`
	for name, text := range map[string]string{"csv": rows, "csv.gz": gzipped(rows), "jsonl": jsonLines} {
		options := write(b, "m", text, "id")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m, err := manifest.Open(b.Context(), options)
				if err != nil {
					b.Fatal(err)
				}
				_ = m.Close()
			}
		})
	}
}
