package report

import (
	"encoding/csv"
	"encoding/json"
	"iter"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/db"
)

func listOf(failures ...db.Failure) iter.Seq2[db.Failure, error] {
	return func(yield func(db.Failure, error) bool) {
		for _, f := range failures {
			if !yield(f, nil) {
				return
			}
		}
	}
}

func TestNoCellIsAFormulaUnderAnySeparator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOf(rapid.SampledFrom([]rune("=+-@ \t\r\n;,\"a1"))).Draw(t, "name")
		var out strings.Builder
		if err := FailuresCSV(&out, listOf(db.Failure{RowID: name, Original: name, Cause: "missing", Reason: name})); err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(records) != 2 {
			t.Fatalf("%q: %v", out.String(), err)
		}
		if got := strings.ReplaceAll(records[1][1], "'", ""); got != strings.ReplaceAll(name, "\r\n", "\n") {
			t.Fatalf("%q came back as %q", name, got)
		}
		for _, cell := range append(records[1], strings.FieldsFunc(out.String(), func(r rune) bool { return strings.ContainsRune(";\t\n", r) })...) {
			if cell = strings.TrimLeft(cell, " \t\r\n\""); cell != "" && strings.ContainsAny(cell[:1], "=+-@") {
				t.Fatalf("%q has the cell %q", out.String(), cell)
			}
		}
	})
}

func TestFailuresAreOneJSONObject(t *testing.T) {
	for count := range 3 {
		var out strings.Builder
		if err := FailuresJSON(&out, listOf(make([]db.Failure, count)...)); err != nil {
			t.Fatal(err)
		}
		var got struct{ Failures []db.Failure }
		if err := json.Unmarshal([]byte(out.String()), &got); err != nil || got.Failures == nil || len(got.Failures) != count {
			t.Errorf("%d failures gave %s: %v", count, &out, err)
		}
	}
}

func TestALineHasNoControlCharacters(t *testing.T) {
	line := Line(db.Failure{RowID: "7", Original: "a\x1b[2J\n.jpg", Reason: "bad\x1b[2J\nfile"})
	if strings.ContainsAny(line, "\x1b\n") || !strings.Contains(line, `row "7"`) {
		t.Errorf("the line is %q", line)
	}
}
