package db

import (
	"context"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Failure is an original that could not be made into its versions.
type Failure struct {
	RowID string `json:"id"`
	// Ordinal tells apart the originals of one row.
	Ordinal  int       `json:"-"`
	Original string    `json:"original"`
	Cause    string    `json:"cause"`
	Reason   string    `json:"reason"`
	At       time.Time `json:"failed_at"`
}

// Describe names the original and the reason on one line, with no control character.
func (f Failure) Describe() string {
	name := strconv.Quote(f.Original)
	reason := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.TrimPrefix(f.Reason, name+": "))
	return name + ": " + reason
}

// CauseCount is how many failures share a cause.
type CauseCount struct {
	Cause string `json:"cause"`
	Count int64  `json:"count"`
}

// saveOutcomes replaces each row's failures. A run of some versions cannot
// mend a row that failed on others, so it leaves those failures in place.
func (t tx) saveOutcomes(outcomes map[string][]Failure, shard int, subset string) error {
	for id, failures := range outcomes {
		err := t.exec("DELETE FROM reprint.failures WHERE job = $1 AND row_id = $2 AND ($3 = '' OR subset = $3)", text(id), subset)
		if err != nil {
			return err
		}
		for _, f := range failures {
			err := t.exec(`INSERT INTO reprint.failures (job, row_id, ordinal, original, cause, reason, subset, shard, failed_at)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, :now)
				ON CONFLICT (job, row_id, ordinal) DO UPDATE SET original = $4, cause = $5, reason = $6, subset = '', shard = $8, failed_at = :now`,
				text(id), f.Ordinal, text(f.Original), f.Cause, text(f.Reason), subset, shard)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// FailedAmong returns those of up to a few thousand rows that have a failure.
func (s *State) FailedAmong(ctx context.Context, ids []string) (map[string]bool, error) {
	var failed []string
	err := s.read(ctx, func(t tx) (err error) {
		// Most jobs have none, and this spares them the long query.
		failed, err = collect(t, oneText, "SELECT row_id FROM reprint.failures WHERE job = $1 LIMIT 1")
		if err != nil || len(failed) == 0 || len(ids) == 0 {
			return err
		}
		list, args := inList(ids)
		failed, err = collect(t, oneText, "SELECT row_id FROM reprint.failures WHERE job = $1 AND row_id IN "+list, args...)
		return err
	})
	return setOf(failed), err
}

// FailedRows pages through the ids of the rows that have a failure.
func (s *State) FailedRows(ctx context.Context, after string, limit int) ([]string, error) {
	return query(ctx, s, oneText, "SELECT DISTINCT row_id FROM reprint.failures WHERE job = $1 AND row_id > $2 ORDER BY row_id LIMIT $3", text(after), limit)
}

// Failures pages through the failures with one cause, or with any if cause is empty.
func (s *State) Failures(ctx context.Context, cause string, after Failure, limit int) ([]Failure, error) {
	return query(ctx, s, func(f *Failure) []any {
		return []any{(*text)(&f.RowID), &f.Ordinal, (*text)(&f.Original), &f.Cause, (*text)(&f.Reason), (*millis)(&f.At)}
	}, `SELECT row_id, ordinal, original, cause, reason, failed_at FROM reprint.failures
		WHERE job = $1 AND ($2 = '' OR cause = $2) AND (row_id, ordinal) > ($3, $4) ORDER BY row_id, ordinal LIMIT $5`,
		cause, text(after.RowID), after.Ordinal, limit)
}

// Causes counts the failures of one shard, or of all for 0, the commonest cause first.
func (s *State) Causes(ctx context.Context, shard int) ([]CauseCount, error) {
	return query(ctx, s, func(c *CauseCount) []any { return []any{&c.Cause, &c.Count} },
		"SELECT cause, count(*) FROM reprint.failures WHERE job = $1 AND (shard = $2 OR $2 = 0) GROUP BY cause ORDER BY 2 DESC, 1", shard)
}

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
