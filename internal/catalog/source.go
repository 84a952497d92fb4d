package catalog

import (
	"context"
	"iter"

	"github.com/reprint/reprint/db"
)

// PageSize is how many rows are read at a time.
const PageSize = 1000

// Source is a job's rows, in the order of their ids. db.Rows documents the
// methods, except that a page may hold more rows than its limit.
type Source interface {
	Page(ctx context.Context, span db.Span, limit int) ([]db.Row, error)
	Scan(ctx context.Context, after string, limit int) ([]db.Row, error)
	Lookup(ctx context.Context, ids []string) ([]db.Row, error)
	Count(ctx context.Context, span db.Span) (int64, error)
}

// Pages yields the rows of a span. The first page is small, so that work starts at once.
func Pages(ctx context.Context, source Source, span db.Span) iter.Seq2[[]db.Row, error] {
	return pages(span.After, PageSize/10, func(after string, limit int) ([]db.Row, error) {
		span.After = after
		return source.Page(ctx, span, limit)
	})
}

// ScanPages yields every row beyond an id, including those that the job leaves out.
func ScanPages(ctx context.Context, source Source, after string) iter.Seq2[[]db.Row, error] {
	return pages(after, PageSize, func(after string, limit int) ([]db.Row, error) { return source.Scan(ctx, after, limit) })
}

func pages(after string, limit int, read func(after string, limit int) ([]db.Row, error)) iter.Seq2[[]db.Row, error] {
	return func(yield func([]db.Row, error) bool) {
		for ; ; limit = max(limit, PageSize) {
			page, err := read(after, limit)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(page) == 0 {
				return
			}
			last, more := page[len(page)-1].ID, len(page) >= limit
			if !yield(page, nil) || !more {
				return
			}
			after = last
		}
	}
}

// CountByPaging counts the rows of a source that has no quicker way.
func CountByPaging(ctx context.Context, source Source, span db.Span) (count int64, _ error) {
	for page, err := range Pages(ctx, source, span) {
		if err != nil {
			return 0, err
		}
		count += int64(len(page))
	}
	return count, nil
}

// Keep returns the rows of a page that a filter lets through. It may reuse the slice.
type Keep func(ctx context.Context, page []db.Row) ([]db.Row, error)

// Filter returns a source of the rows that keep lets through.
func Filter(source Source, keep Keep) Source { return filtered{source, keep} }

type filtered struct {
	source Source
	keep   Keep
}

func (f filtered) Page(ctx context.Context, span db.Span, limit int) ([]db.Row, error) {
	return f.fill(ctx, limit, pages(span.After, limit, func(after string, limit int) ([]db.Row, error) {
		span.After = after
		return f.source.Page(ctx, span, limit)
	}))
}

func (f filtered) Scan(ctx context.Context, after string, limit int) ([]db.Row, error) {
	return f.fill(ctx, limit, pages(after, limit, func(after string, limit int) ([]db.Row, error) {
		return f.source.Scan(ctx, after, limit)
	}))
}

// fill reads on until it has limit rows, since a short page would mean the end.
func (f filtered) fill(ctx context.Context, limit int, pages iter.Seq2[[]db.Row, error]) ([]db.Row, error) {
	var kept []db.Row
	for page, err := range pages {
		if err == nil {
			page, err = f.keep(ctx, page)
		}
		if err != nil {
			return nil, err
		}
		if kept = append(kept, page...); len(kept) >= limit {
			break
		}
	}
	return kept, nil
}

func (f filtered) Lookup(ctx context.Context, ids []string) ([]db.Row, error) {
	rows, err := f.source.Lookup(ctx, ids)
	if err != nil {
		return nil, err
	}
	return f.keep(ctx, rows)
}

func (f filtered) Count(ctx context.Context, span db.Span) (int64, error) {
	return CountByPaging(ctx, f, span)
}

// IDs returns the ids of rows.
func IDs(rows []db.Row) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return ids
}
