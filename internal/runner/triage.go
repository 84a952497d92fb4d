package runner

import (
	"context"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
)

// page is rows that are safe to write, each with only the targets that it needs.
type page struct {
	rows []*row
	// reopened rows lie behind the cursor.
	reopened bool
}

// triage decides what to make for some rows, and clears the way for writing it.
func (s *Session) triage(ctx context.Context, rows []db.Row, remake []string, reopened bool) (page, error) {
	needs, err := s.needs(ctx, rows, remake, reopened)
	if err != nil {
		return page{}, err
	}
	p, entries := page{rows: make([]*row, len(needs)), reopened: reopened}, make([]catalog.Entry, len(needs))
	for i, need := range needs {
		p.rows[i], entries[i] = &row{Need: need}, need.Entry
	}
	if err := s.checkSettings(ctx, catalog.TargetKeys(entries)); err != nil {
		return page{}, err
	}
	return p, s.Checker.Claim(ctx, entries)
}
