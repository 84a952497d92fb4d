package db

import (
	"context"
	"time"
)

// RunID names one of a job's runs.
type RunID struct {
	// Shard counts from 1, and is 0 for the whole job.
	Shard int
	// Scope describes the flags that narrow the run, and is empty for the main one.
	Scope string
}

// Run is one walk over a job's rows, or a part of them.
type Run struct {
	RunID
	// Shards is how many shards the job was cut into, or 0.
	Shards int
	// Source is a digest of the rows that the cursors point into.
	Source string
	// Versions has a digest of each version's recipe, by name.
	Versions map[string]string
	// Pass counts the walks that the run has begun, and Started is when this one did.
	Pass     int64
	Started  time.Time
	Finished bool
	// Total is how many rows the ranges hold, or negative until they are counted.
	Total  int64
	Ranges []Range
}

// Passed counts the rows that this pass has finished.
func (r Run) Passed() (rows int64) {
	for _, part := range r.Ranges {
		rows += part.Passed
	}
	return rows
}

// Counts counts the originals that this pass has finished.
func (r Run) Counts() (counts Counts) {
	for _, part := range r.Ranges {
		counts.Add(part.Counts)
	}
	return counts
}

// Range is a part of a run that one process works through in order.
type Range struct {
	Number int64
	Span   Span
	// Remake names the versions to make even where they exist. The others are only caught up.
	Remake []string
	// Every row up to Cursor, except those in Open, is done or recorded as failed.
	Cursor   string
	Open     []string
	Finished bool
	// Owner is the token of the lease that may move the cursor. A clean stop clears it.
	Owner string
	// Passed counts finished rows.
	Passed int64
	Counts
}

// Rest is the span of the rows after the cursor.
func (r Range) Rest() Span {
	if r.Cursor == "" {
		return r.Span
	}
	return Span{After: r.Cursor, Through: r.Span.Through}
}

// Counts are numbers of originals.
type Counts struct {
	Done    int64 `json:"done"`
	Failed  int64 `json:"failed"`
	Skipped int64 `json:"skipped"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Done += other.Done
	c.Failed += other.Failed
	c.Skipped += other.Skipped
}

// Change is what a planner wants stored.
type Change struct {
	// Save replaces runs whole. One with a zero Started begins a pass now.
	Save []Run
	// Amend updates only the Versions of runs that another process may be working on.
	Amend []Run
	Drop  []RunID
	// ForgetFailures drops the shard's failures, whose ids belong to rows the job no longer reads.
	ForgetFailures bool
}

// Runs returns all of the job's runs.
func (s *State) Runs(ctx context.Context) (runs []Run, err error) {
	err = s.read(ctx, func(t tx) error {
		runs, err = t.runs()
		return err
	})
	return runs, err
}

// Plan stores the change that decide makes to the job's runs, with no other
// planner in between. decide may be called more than once.
func (l *Lease) Plan(ctx context.Context, decide func([]Run) (Change, error)) error {
	var refusal error
	err := l.state.plan(ctx, func(t tx) error {
		if err := l.beat(t); err != nil {
			return err
		}
		runs, err := t.runs()
		if err != nil {
			return err
		}
		var change Change
		if change, refusal = decide(runs); refusal != nil {
			return nil
		}
		return t.apply(change, l.shard)
	})
	if err != nil {
		return err
	}
	return refusal
}

// SetTotal records how many rows a run holds.
func (s *State) SetTotal(ctx context.Context, run RunID, total int64) error {
	return s.write(ctx, func(t tx) error {
		return t.exec("UPDATE reprint.runs SET total = $4 WHERE "+isRun, run.Shard, run.Scope, total)
	})
}

// Tally is how far a run's ranges have come.
type Tally struct{ Passed, UnfinishedRanges int64 }

// Tally adds up a run's ranges without reading them.
func (s *State) Tally(ctx context.Context, run RunID) (Tally, error) {
	sums, err := query(ctx, s, func(t *Tally) []any { return []any{&t.Passed, &t.UnfinishedRanges} },
		"SELECT coalesce(sum(passed), 0), count(*) FILTER (WHERE NOT finished) FROM reprint.ranges WHERE "+isRun, run.Shard, run.Scope)
	if err != nil {
		return Tally{}, err
	}
	return sums[0], nil
}

// Finish marks a run as finished if all its ranges are, and says whether they
// are. A main run also drops the failures that it did not meet again, since their rows are gone.
func (s *State) Finish(ctx context.Context, run RunID) (finished bool, err error) {
	err = s.plan(ctx, func(t tx) error {
		finished, err = t.changes(`UPDATE reprint.runs SET finished = true WHERE `+isRun+`
			AND NOT EXISTS (SELECT 1 FROM reprint.ranges WHERE `+isRun+` AND NOT finished)`, run.Shard, run.Scope)
		if err != nil || !finished || run.Scope != "" {
			return err
		}
		return t.exec(`DELETE FROM reprint.failures WHERE job = $1 AND (shard = $2 OR $2 = 0)
			AND failed_at < (SELECT started_at FROM reprint.runs WHERE `+isRun+`)`, run.Shard, run.Scope)
	})
	return finished, err
}

const (
	isRun        = "job = $1 AND shard = $2 AND scope = $3"
	rangeColumns = "number, from_id, after_id, through_id, remake, cursor_id, open_ids, finished, owner, passed, done, failed, skipped"
)

// fields follows rangeColumns, for reading and for writing.
func (r *Range) fields() []any {
	return []any{
		&r.Number, (*text)(&r.Span.From), (*text)(&r.Span.After), (*text)(&r.Span.Through), (*texts)(&r.Remake),
		(*text)(&r.Cursor), (*texts)(&r.Open), &r.Finished, &r.Owner, &r.Passed, &r.Done, &r.Failed, &r.Skipped,
	}
}

func (t tx) runs() ([]Run, error) {
	runs, err := collect(t, func(r *Run) []any {
		return []any{&r.Shard, &r.Scope, &r.Shards, &r.Source, asJSON[map[string]string]{&r.Versions}, &r.Pass, (*millis)(&r.Started), &r.Finished, &r.Total}
	}, "SELECT shard, scope, shards, source, versions, pass, started_at, finished, total FROM reprint.runs WHERE job = $1 ORDER BY shard, scope")
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i].Ranges, err = collect(t, (*Range).fields,
			"SELECT "+rangeColumns+" FROM reprint.ranges WHERE "+isRun+" ORDER BY number", runs[i].Shard, runs[i].Scope)
	}
	return runs, err
}

func (t tx) apply(change Change, shard int) error {
	if change.ForgetFailures {
		if err := t.exec("DELETE FROM reprint.failures WHERE job = $1 AND (shard = $2 OR $2 = 0)", shard); err != nil {
			return err
		}
	}
	for _, id := range change.Drop {
		if err := t.drop(id); err != nil {
			return err
		}
	}
	for _, run := range change.Amend {
		err := t.exec("UPDATE reprint.runs SET versions = $4 WHERE "+isRun, run.Shard, run.Scope, asJSON[map[string]string]{&run.Versions})
		if err != nil {
			return err
		}
	}
	for _, run := range change.Save {
		if err := t.save(run); err != nil {
			return err
		}
	}
	return nil
}

func (t tx) drop(id RunID) error {
	if err := t.exec("DELETE FROM reprint.ranges WHERE "+isRun, id.Shard, id.Scope); err != nil {
		return err
	}
	return t.exec("DELETE FROM reprint.runs WHERE "+isRun, id.Shard, id.Scope)
}

func (t tx) save(run Run) error {
	if err := t.drop(run.RunID); err != nil {
		return err
	}
	var started *int64
	if !run.Started.IsZero() {
		started = new(run.Started.UnixMilli())
	} else if run.Scope == "" {
		if err := t.exec("DELETE FROM reprint.activity WHERE job = $1 AND shard = $2", run.Shard); err != nil {
			return err
		}
	}
	err := t.exec(`INSERT INTO reprint.runs (job, shard, scope, shards, source, versions, pass, finished, total, started_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, coalesce($10, :now))`,
		run.Shard, run.Scope, run.Shards, run.Source, asJSON[map[string]string]{&run.Versions}, run.Pass, run.Finished, run.Total, started)
	for i := 0; i < len(run.Ranges) && err == nil; i++ {
		err = t.exec("INSERT INTO reprint.ranges (job, shard, scope, "+rangeColumns+`)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`,
			append([]any{run.Shard, run.Scope}, run.Ranges[i].fields()...)...)
	}
	return err
}
