package plan

import (
	"context"
	"slices"

	"github.com/reprint/reprint/internal/catalog"
)

// A template that sends every row to one key needs no count of millions to be seen for what it is.
const (
	mostSuspects    = 10_000
	listedConflicts = 100
)

// Conflicts are the originals that a run would refuse, because a version would
// overwrite something else. They are of the whole job, whatever narrows the run.
type Conflicts struct {
	// Proven is set where the key templates keep all rows apart, so that none had to be read.
	Proven bool `json:"proven_by_templates"`
	Count  int  `json:"count"`
	// More is set where counting stopped at Count.
	More  bool      `json:"more"`
	First []Problem `json:"first"`
}

func (p planner) conflicts(ctx context.Context) (Conflicts, error) {
	suspects, scanned, err := p.Checker.Suspects(ctx, mostSuspects)
	found := Conflicts{Proven: !scanned, More: len(suspects) == mostSuspects, First: []Problem{}}
	if err != nil {
		return found, err
	}
	for ids := range slices.Chunk(suspects, catalog.PageSize) {
		rows, err := p.Checker.Source.Lookup(ctx, ids)
		if err != nil {
			return found, err
		}
		entries := p.Catalog.Expand(rows, p.Versions)
		if err := p.Checker.Check(ctx, entries); err != nil {
			return found, err
		}
		for _, entry := range entries {
			for _, original := range entry.Originals {
				found.add(entry.ID, original)
			}
		}
	}
	return found, nil
}

func (c *Conflicts) add(id string, original catalog.Original) {
	if original.Failure == nil || original.Failure.Cause != catalog.Conflict {
		return
	}
	if c.Count++; c.Count <= listedConflicts {
		c.First = append(c.First, Problem{RowID: id, Original: original.Key, Cause: string(catalog.Conflict), Reason: original.Failure.Error()})
	}
}
