package db

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// Progress is what a process has done since it last saved.
type Progress struct {
	Scope  string
	Ranges []RangeProgress
	// Subset lists the versions being made, and is empty when all are.
	Subset string
	// Counts are the process's totals, and Activity only what is new.
	Counts   Counts
	Activity Activity
}

// RangeProgress is a range's new position, with the failures that it now covers.
type RangeProgress struct {
	Range
	// Outcomes has the failures of each row that failed now or had failed before. None means that it is mended.
	Outcomes map[string][]Failure
}

// Activity is the work of one period.
type Activity struct {
	Period time.Time
	Counts
	BytesIn, BytesOut         int64
	Download, Process, Upload time.Duration // summed over workers
}

// ActivityPeriod is the length of the periods that activity is kept by.
const ActivityPeriod = 10 * time.Second

// Since returns the work that a, a running total, has gained over an earlier one.
func (a Activity) Since(earlier Activity) Activity {
	return Activity{
		Done: a.Done - earlier.Done, Failed: a.Failed - earlier.Failed, Skipped: a.Skipped - earlier.Skipped,
		BytesIn: a.BytesIn - earlier.BytesIn, BytesOut: a.BytesOut - earlier.BytesOut,
		Download: a.Download - earlier.Download, Process: a.Process - earlier.Process, Upload: a.Upload - earlier.Upload,
	}
}

// ErrRangeTaken means that another holder of a lease owns a range.
var ErrRangeTaken = errors.New("another process is working on these rows")

// Claim makes the lease the owner of a range that has none, or one whose lease is gone,
// which abandoned then reports. A range that no longer exists comes back as finished.
func (l *Lease) Claim(ctx context.Context, scope string, number int64) (claimed Range, abandoned bool, err error) {
	err = l.state.write(ctx, func(t tx) error {
		if err := l.beat(t); err != nil {
			return err
		}
		found, err := collect(t, (*Range).fields, "SELECT "+rangeColumns+" FROM reprint.ranges WHERE "+isRun+" AND number = $4", l.shard, scope, number)
		if claimed = (Range{Number: number, Finished: true}); err != nil || len(found) == 0 || found[0].Finished {
			return err
		}
		abandoned = found[0].Owner != ""
		// The cursor is read again under the row's lock, since its owner may just have moved it.
		found, err = collect(t, (*Range).fields, `UPDATE reprint.ranges SET owner = $5 WHERE `+isRun+` AND number = $4
			AND owner NOT IN (SELECT token FROM reprint.holders WHERE job = $1 AND token <> $5) AND owner = $6
			RETURNING `+rangeColumns, l.shard, scope, number, l.Token, found[0].Owner)
		if err != nil || len(found) == 0 {
			return cmp.Or(err, ErrRangeTaken)
		}
		claimed = found[0]
		return nil
	})
	return claimed, abandoned, err
}

// Save commits cursors and failures together, and renews the lease. It stores
// nothing, and returns ErrLeaseLost, if the lease or one of its ranges has been taken over.
func (l *Lease) Save(ctx context.Context, progress Progress) error {
	return l.state.write(ctx, func(t tx) error {
		held, err := t.changes("UPDATE reprint.holders SET seen_at = :now, done = $3, failed = $4, skipped = $5 WHERE job = $1 AND token = $2",
			l.Token, progress.Counts.Done, progress.Counts.Failed, progress.Counts.Skipped)
		if err != nil {
			return err
		}
		if !held {
			return ErrLeaseLost
		}
		for _, r := range progress.Ranges {
			owned, err := t.changes(`UPDATE reprint.ranges
				SET cursor_id = $6, open_ids = $7, finished = $8, passed = $9, done = $10, failed = $11, skipped = $12
				WHERE `+isRun+` AND number = $4 AND owner = $5`,
				l.shard, progress.Scope, r.Number, l.Token, text(r.Cursor), texts(r.Open), r.Finished, r.Passed, r.Done, r.Failed, r.Skipped)
			if err != nil || !owned {
				return cmp.Or(err, ErrLeaseLost)
			}
			if err := t.saveOutcomes(r.Outcomes, l.shard, progress.Subset); err != nil {
				return err
			}
		}
		return t.addActivity(l.shard, progress.Activity)
	})
}

func (t tx) addActivity(shard int, a Activity) error {
	if a == (Activity{}) {
		return nil
	}
	return t.exec(`INSERT INTO reprint.activity AS a (job, shard, period, done, failed, skipped, bytes_in, bytes_out, download_ms, process_ms, upload_ms)
		VALUES ($1, $2, :now / $3 * $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (job, shard, period) DO UPDATE SET
			done = a.done + $4, failed = a.failed + $5, skipped = a.skipped + $6, bytes_in = a.bytes_in + $7, bytes_out = a.bytes_out + $8,
			download_ms = a.download_ms + $9, process_ms = a.process_ms + $10, upload_ms = a.upload_ms + $11`,
		shard, ActivityPeriod.Milliseconds(), a.Done, a.Failed, a.Skipped, a.BytesIn, a.BytesOut,
		a.Download.Milliseconds(), a.Process.Milliseconds(), a.Upload.Milliseconds())
}

// Activity returns the work of the current pass in time order, over all shards.
func (s *State) Activity(ctx context.Context) ([]Activity, error) {
	return query(ctx, s, func(a *Activity) []any {
		return []any{(*millis)(&a.Period), &a.Done, &a.Failed, &a.Skipped, &a.BytesIn, &a.BytesOut, &a.Download, &a.Process, &a.Upload}
	}, `SELECT period, sum(done), sum(failed), sum(skipped), sum(bytes_in), sum(bytes_out),
			sum(download_ms) * 1000000, sum(process_ms) * 1000000, sum(upload_ms) * 1000000
		FROM reprint.activity WHERE job = $1 GROUP BY period ORDER BY period`)
}
