package db_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/testenv"
)

// awkwardNames are ids and keys that a listing can produce.
var awkwardNames = []string{"", `"quoted"`, "007", "1e3", "caf\xe9.jpg", "it's :now $1", "nul\x00", "é, 写真"}

func mainRun(ranges ...db.Range) db.Run { return db.Run{Pass: 1, Ranges: ranges} }

func store(t *testing.T, lease *db.Lease, runs ...db.Run) {
	t.Helper()
	must(t, lease.Plan(t.Context(), func([]db.Run) (db.Change, error) { return db.Change{Save: runs}, nil }))
}

func onlyRun(t *testing.T, state *db.State) db.Run {
	t.Helper()
	runs, err := state.Runs(t.Context())
	if err != nil || len(runs) != 1 {
		t.Fatalf("the runs are %+v: %v", runs, err)
	}
	return runs[0]
}

// begin returns a job's state and a way to save progress on its one range.
func begin(t *testing.T, where place) (*db.State, *db.Lease, func(subset string, outcomes map[string][]db.Failure)) {
	t.Helper()
	state := where.open(t, "job")
	lease := acquire(t, state, 0, false)
	store(t, lease, mainRun(db.Range{Number: 1, Owner: lease.Token}))
	return state, lease, func(subset string, outcomes map[string][]db.Failure) {
		t.Helper()
		err := lease.Save(t.Context(), db.Progress{Subset: subset, Ranges: []db.RangeProgress{{Number: 1, Outcomes: outcomes}}})
		must(t, err)
	}
}

func failed(id, cause string) map[string][]db.Failure {
	return map[string][]db.Failure{id: {{Original: id, Cause: cause, Reason: "because of " + id}}}
}

func failedRows(t *testing.T, state *db.State) []string {
	t.Helper()
	var all []string
	for after := ""; ; after = all[len(all)-1] {
		page, err := state.FailedRows(t.Context(), after, 2)
		must(t, err)
		if all = append(all, page...); len(page) < 2 {
			slices.Sort(all)
			return all
		}
	}
}

func TestLookingCreatesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		for range 2 {
			if _, err := where("job", db.ReadOnly); !errors.Is(err, db.ErrNoState) {
				t.Fatalf("got %v", err)
			}
		}
		begin(t, where)
		state, err := where("job", db.ReadOnly)
		must(t, err)
		onlyRun(t, state)
		if runs, err := where.open(t, "another job").Runs(t.Context()); runs != nil || err != nil {
			t.Errorf("another job has the runs %+v: %v", runs, err)
		}
	})
}

func TestRunsComeBackAsStored(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		lease := acquire(t, where.open(t, "job"), 2, false)
		want := db.Run{
			Shard: 2, Scope: "--only thumb", Shards: 5, Source: "digest", Versions: map[string]string{"thumb": "x"},
			Pass: 3, Started: time.UnixMilli(1_800_000_000_123), Total: 1 << 40,
		}
		for i, name := range awkwardNames {
			want.Ranges = append(want.Ranges, db.Range{
				Number: int64(i), Span: db.Span{From: name, After: name, Through: name}, Remake: []string{"thumb"},
				Cursor: name, Open: awkwardNames, Finished: i%2 == 0, Owner: lease.Token, Passed: 4, Done: 1 << 33, Failed: 2, Skipped: 3,
			})
		}
		store(t, lease, want)
		moved := &want.Ranges[1]
		moved.Cursor, moved.Open, moved.Finished, moved.Passed, moved.Done = "caf\xe9", nil, true, 9, 8
		err := lease.Save(t.Context(), db.Progress{Scope: want.Scope, Ranges: []db.RangeProgress{{Range: *moved}}})
		must(t, err)
		if got := onlyRun(t, where.open(t, "job")); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	})
}

func TestARefusedPlanChangesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state, lease, _ := begin(t, where)
		refusal := errors.New("no")
		err := lease.Plan(t.Context(), func([]db.Run) (db.Change, error) { return db.Change{Drop: []db.RunID{{}}}, refusal })
		if onlyRun(t, state); !errors.Is(err, refusal) {
			t.Errorf("got %v", err)
		}
	})
}

func TestFailuresAreKeptUntilMended(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state, _, save := begin(t, where)
		names := awkwardNames[1:]
		for range 2 { // A save may be repeated.
			for i, name := range names {
				save("", failed(name, []string{"missing", "corrupt"}[i%2]))
			}
		}
		var listed []string
		for after := (db.Failure{}); ; {
			page, err := state.Failures(t.Context(), "", after, 1)
			if must(t, err); len(page) == 0 {
				break
			}
			if after = page[0]; after.Original != after.RowID || after.Reason != "because of "+after.RowID || time.Since(after.At).Abs() > time.Hour {
				t.Errorf("read %+v", after)
			}
			listed = append(listed, after.RowID)
		}
		if slices.Sort(listed); !slices.Equal(listed, names) || !slices.Equal(failedRows(t, state), names) {
			t.Errorf("listed %q and %q", listed, failedRows(t, state))
		}
		causes, err := state.Causes(t.Context(), 0)
		if !slices.Equal(causes, []db.CauseCount{{Cause: "missing", Count: 4}, {Cause: "corrupt", Count: 3}}) {
			t.Errorf("the causes are %+v: %v", causes, err)
		}

		save("", map[string][]db.Failure{names[0]: nil})
		save("thumb", map[string][]db.Failure{names[3]: nil}) // Its other versions are still to make.
		among, err := state.FailedAmong(t.Context(), []string{names[0], names[3], "7"})
		if !maps.Equal(among, map[string]bool{names[3]: true}) {
			t.Errorf("still failed: %v: %v", among, err)
		}
	})
}

func TestFinishDropsTheFailuresOfRowsThatAreGone(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state, lease, save := begin(t, where)
		save("", failed("gone", "missing"))
		time.Sleep(2 * time.Millisecond) // The state's clock counts milliseconds.
		store(t, lease, mainRun(db.Range{Number: 1, Owner: lease.Token}))
		save("", failed("again", "missing"))
		if finished, err := state.Finish(t.Context(), db.RunID{}); finished || err != nil || len(failedRows(t, state)) != 2 {
			t.Fatalf("an open range finished: %v, %v", finished, err)
		}
		err := lease.Save(t.Context(), db.Progress{Ranges: []db.RangeProgress{{Number: 1, Finished: true}}})
		must(t, err)
		finished, err := state.Finish(t.Context(), db.RunID{})
		if left := failedRows(t, state); !finished || !onlyRun(t, state).Finished || !slices.Equal(left, []string{"again"}) {
			t.Errorf("finished is %v, with the failures %q: %v", finished, left, err)
		}
	})
}

func TestActivityAndTotalsAddUp(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state, lease, _ := begin(t, where)
		for i := range int64(3) {
			err := lease.Save(t.Context(), db.Progress{
				Counts: db.Counts{Done: i}, Activity: db.Activity{Counts: db.Counts{Done: 2}, BytesIn: 1 << 32, Process: time.Hour},
			})
			must(t, err)
		}
		periods, err := state.Activity(t.Context())
		must(t, err)
		var sum db.Activity
		for _, p := range periods {
			sum.Done, sum.BytesIn, sum.Process = sum.Done+p.Done, sum.BytesIn+p.BytesIn, sum.Process+p.Process
			if p.Period.UnixMilli()%db.ActivityPeriod.Milliseconds() != 0 {
				t.Errorf("a period starts at %s", p.Period)
			}
		}
		must(t, state.SetTotal(t.Context(), db.RunID{}, 77))
		holders, err := state.Holders(t.Context())
		must(t, err)
		if sum.Done != 6 || sum.BytesIn != 3<<32 || sum.Process != 3*time.Hour || holders[0].Done != 2 || onlyRun(t, state).Total != 77 {
			t.Errorf("the activity is %+v, by %+v", sum, holders)
		}
	})
}

func TestStrikes(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state := where.open(t, "job")
		must(t, errors.Join(state.SetStrikes(t.Context(), "a", 1), state.SetStrikes(t.Context(), "a", 5),
			state.SetStrikes(t.Context(), "b", 1), state.SetStrikes(t.Context(), "c", 1), state.SetStrikes(t.Context(), "c", 0),
			state.CapStrikes(t.Context(), 2)))
		if got, err := state.Strikes(t.Context()); !maps.Equal(got, map[string]int{"a": 2, "b": 1}) {
			t.Errorf("got %v: %v", got, err)
		}
	})
}

func TestWrittenKeysAreSharedByJobsButNotByDestinations(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		keys := slices.Clone(awkwardNames)
		for i := range 1200 {
			keys = append(keys, fmt.Sprint("key ", i))
		}
		state := where.open(t, "job")
		must(t, state.Written("here").Add(t.Context(), keys[:10]))
		must(t, state.Written("here").Add(t.Context(), append(keys, keys[0])))
		here, err := where.open(t, "another job").Written("here").Among(t.Context(), append(keys, "other"))
		must(t, err)
		there, err := state.Written("there").Among(t.Context(), keys)
		if !slices.Equal(slices.Sorted(maps.Keys(here)), slices.Sorted(slices.Values(keys))) || len(there) > 0 || err != nil {
			t.Errorf("found %d of %d keys here and %d there: %v", len(here), len(keys), len(there), err)
		}
	})
}

func TestStateFromANewerReleaseIsRefused(t *testing.T) {
	t.Parallel()
	address := testenv.Postgres(t)
	inPostgres(t, address).open(t, "job")
	execute(t, address, "INSERT INTO reprint.migrations (version_id, is_applied) VALUES (999, true)")
	_, err := inPostgres(t, address)("job", db.ReadWrite)
	wantError(t, err, "upgrade")
}

func TestAFileThatIsNotStateIsLeftAlone(t *testing.T) {
	t.Parallel()
	const content = "from: photos\n"
	path := filepath.Join(t.TempDir(), "job.yaml")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	_, err := inSQLite(t, path)("job", db.ReadWrite)
	wantError(t, err, path, "not a database")
	if after, err := os.ReadFile(path); string(after) != content {
		t.Errorf("the file now holds %q: %v", after, err)
	}
}
