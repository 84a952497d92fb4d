package runner

import (
	"context"

	"slices"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
)

// Narrow returns the rows of the shard, and the span that the ids and the limit leave of them.
func (n Narrowing) Narrow(ctx context.Context, c *catalog.Catalog, source catalog.Source) (catalog.Source, db.Span, error) {
	if n.Shard.Count > 1 {
		source = catalog.Filter(source, func(_ context.Context, page []db.Row) ([]db.Row, error) {
			return slices.DeleteFunc(page, func(row db.Row) bool { return !n.Shard.Has(row.ID) }), nil
		})
	}
	span, left := n.IDs, n.Limit
	if left == 0 {
		return source, span, nil
	}
	for page, err := range catalog.Pages(ctx, source, span) {
		if err != nil {
			return nil, span, err
		}
		for _, entry := range c.Expand(page, nil) {
			if len(entry.Originals) == 0 {
				continue
			}
			if left--; left == 0 {
				span.Through = entry.ID
				return source, span, nil
			}
		}
	}
	return source, span, nil
}

// failedRows are the rows that have a recorded failure, in the state's order of ids.
type failedRows struct {
	catalog.Source
	state *db.State
}

func (f failedRows) Page(ctx context.Context, span db.Span, limit int) ([]db.Row, error) {
	ids, err := f.state.FailedRows(ctx, span.After, limit)
	if err != nil {
		return nil, err
	}
	return lookupAll(ctx, f.Source, ids)
}

func (f failedRows) Count(ctx context.Context, span db.Span) (int64, error) {
	return catalog.CountByPaging(ctx, f, span)
}

// lookupAll returns a row for each id. One that is gone has no file, so it is skipped like a blank one.
func lookupAll(ctx context.Context, source catalog.Source, ids []string) ([]db.Row, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := source.Lookup(ctx, ids)
	byID := make(map[string]db.Row, len(found))
	for _, row := range found {
		byID[row.ID] = row
	}
	rows := make([]db.Row, len(ids))
	for i, id := range ids {
		rows[i] = byID[id]
		rows[i].ID = id
	}
	return rows, err
}
