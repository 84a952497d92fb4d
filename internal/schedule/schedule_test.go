package schedule

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/shard"
)

// world is a state and a bucket, with a runner small enough to trust.
type world struct {
	runs []db.Run
	// stored has the recipe that made each version of each row.
	stored map[[2]string]string
	writes int
}

func ids() []string { return []string{"1", "2", "3", "4", "5", "6"} }

func (w *world) apply(change db.Change) {
	for _, run := range change.Amend {
		i := slices.IndexFunc(w.runs, func(r db.Run) bool { return r.RunID == run.RunID })
		w.runs[i].Versions = run.Versions
	}
	for _, run := range change.Save {
		change.Drop = append(change.Drop, run.RunID)
	}
	w.runs = slices.DeleteFunc(w.runs, func(r db.Run) bool { return slices.Contains(change.Drop, r.RunID) })
	for _, run := range change.Save {
		run.Started, run.Ranges = time.Unix(1, 0), slices.Clone(run.Ranges)
		w.runs = append(w.runs, run)
	}
}

// invoke works on at most steps rows. The last of them is written but not saved, as in a crash.
func (w *world) invoke(request Request, steps int) {
	run, change := Begin(w.runs, request)
	change.Save = append(change.Save, run)
	w.apply(change)
	own := &w.runs[len(w.runs)-1]
	part := shard.Shard{Index: request.Shard, Count: request.Shards}
	for i := range own.Ranges {
		r := &own.Ranges[i]
		for _, id := range ids() {
			rest := r.Rest()
			if r.Finished || !part.Has(id) || id < rest.From || id <= rest.After || (rest.Through != "" && id > rest.Through) {
				continue
			}
			for name, recipe := range request.Versions {
				if key := [2]string{id, name}; w.stored[key] == "" || slices.Contains(r.Remake, name) {
					w.stored[key] = recipe
					w.writes++
				}
			}
			if steps--; steps <= 0 {
				return
			}
			r.Cursor = id
		}
		r.Finished = true
	}
	own.Finished = true
	if request.Scope != "" && request.Span == (db.Span{}) {
		w.apply(Settle(w.runs, request))
	}
}

func drawRequest(t *rapid.T, shards int) Request {
	request := Request{Source: "rows", Versions: map[string]string{}, Restart: rapid.IntRange(0, 9).Draw(t, "restart") == 9}
	for _, name := range rapid.SampledFrom([][]string{{"a", "b"}, {"a"}, {"b"}}).Draw(t, "names") {
		request.Versions[name] = rapid.SampledFrom([]string{"old", "new"}).Draw(t, name)
	}
	if request.Shards = shards; shards > 0 {
		request.Shard = rapid.IntRange(1, shards).Draw(t, "shard")
	}
	if rapid.Bool().Draw(t, "trial") {
		request.Span = rapid.SampledFrom([]db.Span{{}, {Through: "2"}, {From: "2", Through: "4"}, {From: "5"}}).Draw(t, "span")
		request.Scope = fmt.Sprint(names(request.Versions), request.Span)
	}
	return request
}

// Whatever edits, trials, crashes and counts of shards came before, a whole run leaves every version as its job says.
func TestAWholeRunLeavesEveryVersionRight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			w := &world{stored: map[[2]string]string{}}
			for _, id := range ids() {
				w.stored[[2]string{id, "a"}] = "the application's"
			}
			counts := rapid.SampledFrom([][]int{{0}, {0}, {2}, {0, 2, 3}}).Draw(t, "counts")
			for range rapid.IntRange(0, 7).Draw(t, "invocations") {
				w.invoke(drawRequest(t, rapid.SampledFrom(counts).Draw(t, "shards")), rapid.IntRange(1, 14).Draw(t, "steps"))
			}
			final := drawRequest(t, rapid.SampledFrom(counts).Draw(t, "shards"))
			final.Scope, final.Span, final.Restart = "", db.Span{}, false
			whole := func() {
				for final.Shard = min(1, final.Shards); final.Shard <= final.Shards; final.Shard++ {
					w.invoke(final, 1000)
				}
			}
			whole()
			for _, id := range ids() {
				for name, recipe := range final.Versions {
					if got := w.stored[[2]string{id, name}]; got != recipe {
						t.Fatalf("version %s of row %s is %q, want %q", name, id, got, recipe)
					}
				}
			}
			before := w.writes
			if whole(); w.writes != before {
				t.Fatalf("running it again wrote %d versions", w.writes-before)
			}
		}
	})
}

func TestATrialKeepsTheMainCheckpoint(t *testing.T) {
	w := &world{stored: map[[2]string]string{}}
	main := Request{Source: "rows", Versions: map[string]string{"a": "old", "b": "old"}}
	w.invoke(main, 5)
	trial := main
	trial.Scope, trial.Span, trial.Versions = "trial", db.Span{Through: "2"}, maps.Clone(main.Versions)
	trial.Versions["b"] = "new"
	w.invoke(trial, 1000)
	w.writes = 0
	// Both versions of rows 5 and 6, and b of the trial's two rows.
	if w.invoke(main, 1000); w.writes != 6 {
		t.Errorf("the main run wrote %d versions, want 6", w.writes)
	}
}
