// Package schedule decides what an invocation has to do, given what the state
// says was done. It does no I/O.
//
// A job's main run holds the recipe of each version, and ranges that say where
// a version must still be remade. Everywhere else the stored objects were made
// by that recipe, and need only be caught up. Flags that narrow a run give it
// a side run with a checkpoint of its own. Before a side run writes with another
// recipe, the main run gains a range that will put those rows back.
package schedule

import (
	"maps"
	"slices"
	"time"

	"github.com/reprint/reprint/db"
)

// RetryScope is the scope of the side run over the failed rows.
const RetryScope = "retry"

// Request is what an invocation asks for.
type Request struct {
	db.RunID
	Shards int
	Source string
	// Versions has the digest of each version to make, by name.
	Versions map[string]string
	// Span is zero for all rows.
	Span db.Span
	// Restart drops the run's checkpoint and remakes every version.
	Restart bool
}

// Begin returns the run to work on, and the change to the other runs that must be stored with it.
func Begin(runs []db.Run, request Request) (db.Run, db.Change) {
	var change db.Change
	var own db.Run
	main, _ := Find(runs, db.RunID{Shard: request.Shard})
	for _, run := range runs {
		differing := differing(run, request)
		switch {
		case run.RunID == request.RunID:
			own = run
		case run.Shard != request.Shard:
			// Under another count of shards, some of its rows are ours.
			if run.Shards != request.Shards && len(differing) > 0 {
				run.Versions = maps.Clone(run.Versions)
				maps.DeleteFunc(run.Versions, func(name, _ string) bool { return slices.Contains(differing, name) })
				change.Amend = append(change.Amend, run)
			}
		case run.Scope != "" && (run.Finished || (len(differing) > 0 && !coversAll(run))):
			change.Drop = append(change.Drop, run.RunID)
		case len(differing) > 0:
			span := request.Span
			if run.Source != request.Source {
				span = db.Span{} // Our ids mean nothing to it.
			}
			change.Save = append(change.Save, owe(run, span, differing))
		}
	}
	if request.Scope == "" {
		change.ForgetFailures = own.Source != "" && own.Source != request.Source
		own = beginMain(own, request)
	} else {
		own = beginSide(own, main, request)
	}
	if own.Shards != request.Shards {
		own.Total = -1
	}
	own.RunID, own.Shards, own.Source, own.Versions = request.RunID, request.Shards, request.Source, request.Versions
	return own, change
}

// Find returns one of the runs.
func Find(runs []db.Run, id db.RunID) (db.Run, bool) {
	if i := slices.IndexFunc(runs, func(run db.Run) bool { return run.RunID == id }); i >= 0 {
		return runs[i], true
	}
	return db.Run{}, false
}

// StartsOver says why nothing that a run has done counts for a request, or is empty.
func StartsOver(run db.Run, request Request) string {
	switch {
	case run.Source != request.Source:
		return "the job's rows have changed"
	case request.Shards < run.Shards:
		return "there are fewer shards than before, so this one has gained rows behind its checkpoint"
	}
	return ""
}

func beginMain(run db.Run, request Request) db.Run {
	if request.Restart || StartsOver(run, request) != "" {
		return newPass(run, db.Range{Remake: names(request.Versions)})
	}
	edited := slices.DeleteFunc(names(request.Versions), func(name string) bool { return run.Versions[name] == request.Versions[name] })
	if run.Finished {
		owed := slices.DeleteFunc(slices.Clone(run.Ranges), func(r db.Range) bool { return r.Finished })
		run = newPass(run, db.Range{Remake: edited})
		for _, r := range owed {
			run = owe(run, r.Span, r.Remake)
		}
		return run
	}
	if len(edited) == 0 {
		return run
	}
	before := run.Ranges
	run.Ranges, run.Total = nil, -1
	var passed []db.Span
	for _, r := range before {
		remake := union(r.Remake, edited)
		switch {
		case r.Finished || len(remake) == len(edited):
			r = db.Range{Number: r.Number, Span: r.Span, Owner: r.Owner, Remake: edited}
		case r.Cursor != "":
			passed = append(passed, db.Span{From: r.Span.From, After: r.Span.After, Through: r.Cursor})
			fallthrough
		default:
			r.Remake = remake
		}
		run.Ranges = append(run.Ranges, r)
	}
	for _, span := range passed {
		run = owe(run, span, edited)
	}
	return run
}

func beginSide(run, main db.Run, request Request) db.Run {
	if !run.Finished && !request.Restart && StartsOver(run, request) == "" && maps.Equal(run.Versions, request.Versions) {
		return run
	}
	remake := slices.DeleteFunc(names(request.Versions), func(name string) bool {
		return !request.Restart && StartsOver(main, request) == "" && main.Versions[name] == request.Versions[name] && !owes(main, name)
	})
	return newPass(run, db.Range{Span: request.Span, Remake: remake})
}

// Settle credits the main run with the versions that a side run has made for all rows.
func Settle(runs []db.Run, request Request) db.Change {
	main, exists := Find(runs, db.RunID{Shard: request.Shard})
	if !exists {
		// A pass of 0 says that the main run itself has never started.
		main = db.Run{Shard: request.Shard, Shards: request.Shards, Source: request.Source, Finished: true}
	}
	if main.Source != request.Source || main.Shards != request.Shards {
		return db.Change{}
	}
	versions := map[string]string{}
	maps.Copy(versions, main.Versions)
	maps.Copy(versions, request.Versions)
	main.Versions, main.Ranges = versions, slices.Clone(main.Ranges)
	for i, r := range main.Ranges {
		main.Ranges[i].Remake = slices.DeleteFunc(slices.Clone(r.Remake), func(name string) bool { return request.Versions[name] != "" })
	}
	return db.Change{Save: []db.Run{main}}
}

func newPass(run db.Run, first db.Range) db.Run {
	first.Number = 1
	run.Pass, run.Started, run.Finished, run.Total, run.Ranges = run.Pass+1, time.Time{}, false, -1, []db.Range{first}
	return run
}

// owe makes a run remake some versions over a span.
func owe(run db.Run, span db.Span, versions []string) db.Run {
	run.Ranges = slices.Clone(run.Ranges)
	var last int64
	for i, r := range run.Ranges {
		last = max(last, r.Number)
		if r.Cursor != "" || r.Finished {
			continue
		}
		remake := union(r.Remake, versions)
		if r.Span == span || (r.Span == db.Span{} && len(remake) == len(r.Remake)) {
			run.Ranges[i].Remake = remake
			return run
		}
	}
	run.Ranges, run.Total = append(run.Ranges, db.Range{Number: last + 1, Span: span, Remake: versions}), -1
	return run
}

func owes(run db.Run, version string) bool {
	return slices.ContainsFunc(run.Ranges, func(r db.Range) bool { return !r.Finished && slices.Contains(r.Remake, version) })
}

// coversAll reports whether a side run takes every row, so that any span lies within it.
func coversAll(run db.Run) bool {
	return run.Scope != RetryScope && len(run.Ranges) > 0 && run.Ranges[0].Span == db.Span{}
}

// differing names the versions that a request would write with a recipe other than the run's.
func differing(run db.Run, request Request) []string {
	return slices.DeleteFunc(names(request.Versions), func(name string) bool {
		return run.Versions[name] == "" || run.Versions[name] == request.Versions[name]
	})
}

func names(versions map[string]string) []string { return slices.Sorted(maps.Keys(versions)) }

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
