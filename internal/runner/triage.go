package runner

import (
	"context"
	"slices"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
)

// page is rows that are safe to write, each with only the targets that it needs.
type page struct {
	rows []*row
	// reopened rows lie behind the cursor.
	reopened bool
}

// triage decides what to make for some rows. The versions in remake are made even where they exist.
func (s *Session) triage(ctx context.Context, rows []db.Row, remake []string) (page, error) {
	entries := s.Catalog.Expand(rows, s.versions)
	if err := s.checker.Check(ctx, entries); err != nil {
		return page{}, err
	}
	failedBefore, err := s.State.FailedAmong(ctx, catalog.IDs(rows))
	if err != nil {
		return page{}, err
	}
	isForced := func(id string, target catalog.Target) bool {
		return !s.options.Missing && (failedBefore[id] || slices.Contains(remake, target.Name))
	}
	stock, err := s.Catalog.TakeStock(ctx, entries, isForced)
	if err != nil {
		return page{}, err
	}
	p := page{rows: make([]*row, len(entries))}
	for i, entry := range entries {
		r := &row{Entry: entry, failedBefore: failedBefore[entry.ID]}
		catalog.Each(entries[i:i+1], func(id string, original *catalog.Original) {
			original.Targets = slices.DeleteFunc(original.Targets, func(target catalog.Target) bool {
				condition := stock.Of(*original, target)
				kept := !isForced(id, target) && (condition == catalog.Current || (condition == catalog.Stale && s.options.Missing))
				r.partial = r.partial || kept
				return kept
			})
		})
		p.rows[i] = r
	}
	if err := s.checkSettings(ctx, catalog.TargetKeys(entries)); err != nil {
		return page{}, err
	}
	return p, s.checker.Claim(ctx, entries)
}
