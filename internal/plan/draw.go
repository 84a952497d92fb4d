package plan

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
)

// part is a stretch of a run, with the rows that stand for it.
type part struct {
	count  int64
	rows   []db.Row
	remake []string
}

// sampler is a source that can sample its rows without handing them all over.
type sampler interface {
	Sample(ctx context.Context, span db.Span, limit int) ([]db.Row, error)
}

// draw counts what is left of a run, and takes up to size rows of it, each as likely as another.
func (p planner) draw(ctx context.Context, run db.Run, size int) ([]part, error) {
	var parts []part
	for _, r := range run.Ranges {
		if r.Finished {
			continue
		}
		if len(r.Open) > 0 {
			rows, err := p.Source.Lookup(ctx, spread(r.Open, size))
			if err != nil {
				return nil, err
			}
			parts = append(parts, part{count: int64(len(r.Open)), rows: rows, remake: r.Remake})
		}
		rest, err := drawFrom(ctx, p.Source, r.Rest(), size, catalog.LogRows(p.options.Log, "counting"))
		if err != nil {
			return nil, err
		}
		rest.remake = r.Remake
		parts = append(parts, rest)
	}
	apportion(parts, size)
	return parts, nil
}

// apportion cuts the parts' rows down to size in all, in proportion to their counts.
func apportion(parts []part, size int) {
	var total, passed, given int64
	for _, part := range parts {
		total += part.count
	}
	for i := 0; i < len(parts) && total > int64(size); i++ {
		passed += parts[i].count
		share := passed*int64(size)/total - given
		parts[i].rows, given = spread(parts[i].rows, int(share)), given+share
	}
}

func drawFrom(ctx context.Context, source catalog.Source, span db.Span, size int, counted func(int64)) (drawn part, _ error) {
	s, ok := source.(sampler)
	if !ok {
		return drawByPaging(ctx, source, span, size, counted)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		drawn.count, err = source.Count(ctx, span)
		return err
	})
	group.Go(func() (err error) {
		drawn.rows, err = s.Sample(ctx, span, size)
		return err
	})
	err := group.Wait()
	drawn.count = max(drawn.count, int64(len(drawn.rows))) // The two queries may have seen different rows.
	return drawn, err
}

// drawByPaging keeps the rows whose ids have the lowest hashes, so that each plan shows the same ones.
func drawByPaging(ctx context.Context, source catalog.Source, span db.Span, size int, counted func(int64)) (drawn part, _ error) {
	type ticket struct {
		hash  [sha256.Size]byte
		place int64
		row   db.Row
	}
	byHash := func(a, b ticket) int { return bytes.Compare(a.hash[:], b.hash[:]) }
	var lowest []ticket
	for page, err := range catalog.Pages(ctx, source, span) {
		if err != nil {
			return part{}, err
		}
		for _, row := range page {
			drawn.count++
			t := ticket{sha256.Sum256([]byte(row.ID)), drawn.count, row}
			if rank, _ := slices.BinarySearchFunc(lowest, t, byHash); rank < size {
				lowest = slices.Insert(lowest[:min(len(lowest), size-1)], rank, t)
			}
		}
		counted(drawn.count)
	}
	slices.SortFunc(lowest, func(a, b ticket) int { return cmp.Compare(a.place, b.place) })
	for _, t := range lowest {
		drawn.rows = append(drawn.rows, t.row)
	}
	return drawn, nil
}

// spread returns up to n of the items, evenly spaced and in their order.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	chosen := make([]T, n)
	for i := range chosen {
		chosen[i] = items[(2*i+1)*len(items)/(2*n)]
	}
	return chosen
}
