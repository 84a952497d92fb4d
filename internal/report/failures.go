// Package report puts a job's state into words, CSV and JSON.
package report

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/reprint/reprint/db"
)

const failurePage = 5000

// Failures yields the recorded failures with one cause, or with any if it is empty. state may be nil.
func Failures(ctx context.Context, state *db.State, cause string) iter.Seq2[db.Failure, error] {
	return func(yield func(db.Failure, error) bool) {
		for last := (db.Failure{}); state != nil; {
			page, err := state.Failures(ctx, cause, last, failurePage)
			if err != nil {
				yield(db.Failure{}, err)
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < failurePage {
				return
			}
		}
	}
}

// FailuresByCause writes each cause with up to most of its failures.
func FailuresByCause(ctx context.Context, w io.Writer, state *db.State, causes []db.CauseCount, most int) error {
	var text strings.Builder
	for _, group := range causes {
		examples, err := state.Failures(ctx, group.Cause, db.Failure{}, most)
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "%s: %s\n", group.Cause, humanize.Comma(group.Count))
		for _, failure := range examples {
			fmt.Fprintf(&text, "  %s\n", Line(failure))
		}
		if more := group.Count - int64(len(examples)); more > 0 {
			fmt.Fprintf(&text, "  and %s more\n", humanize.Comma(more))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// Line describes a failure, with its row unless that is the original's own key.
func Line(failure db.Failure) string {
	if failure.RowID == failure.Original {
		return failure.Describe()
	}
	return fmt.Sprintf("row %q, %s", failure.RowID, failure.Describe())
}

// FailuresCSV writes failures so that a spreadsheet shows every cell as text.
func FailuresCSV(w io.Writer, failures iter.Seq2[db.Failure, error]) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{"id", "original", "cause", "reason", "failed_at"}) // Error reports any failure.
	for f, err := range failures {
		if err != nil {
			return err
		}
		_ = out.Write([]string{inert(f.RowID), inert(f.Original), f.Cause, inert(f.Reason), f.At.UTC().Format(time.RFC3339)})
	}
	out.Flush()
	return out.Error()
}

// inert puts an apostrophe before whatever a spreadsheet could take for a formula: at the start
// of the cell, and after the separators at which other locales would split it.
func inert(cell string) string {
	var safe strings.Builder
	starts := true
	for _, r := range cell {
		if starts && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		starts = strings.ContainsRune(";\t\r\n", r) || (starts && (unicode.IsSpace(r) || r == '"'))
		safe.WriteRune(r)
	}
	return safe.String()
}

// FailuresJSON writes one object, {"failures": [...]}, without holding the list in memory.
func FailuresJSON(w io.Writer, failures iter.Seq2[db.Failure, error]) error {
	const opening = `{"failures":[`
	before := opening
	for f, err := range failures {
		if err != nil {
			return err
		}
		encoded, err := json.Marshal(f)
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n%s", before, encoded)
		}
		if err != nil {
			return err
		}
		before = ","
	}
	_, err := fmt.Fprintln(w, strings.TrimSuffix(before, ",")+"]}")
	return err
}

// Causes is a line such as "3 missing, 1 corrupt".
func Causes(causes []db.CauseCount) string {
	parts := make([]string, len(causes))
	for i, c := range causes {
		parts[i] = humanize.Comma(c.Count) + " " + c.Cause
	}
	return strings.Join(parts, ", ")
}

// Counts is a line such as "1,200 done, 3 failed, 0 skipped".
func Counts(c db.Counts) string {
	return fmt.Sprintf("%s done, %s failed, %s skipped", humanize.Comma(c.Done), humanize.Comma(c.Failed), humanize.Comma(c.Skipped))
}
