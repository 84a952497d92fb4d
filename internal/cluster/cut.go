package cluster

import (
	"context"
	"slices"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
)

// rangeSize keeps ranges small enough that workers end together, and few enough to be cheap to add up.
func rangeSize(rows int64) int64 {
	const (
		smallest   = 10
		usual      = 200
		mostRanges = 4000
	)
	return max(smallest, min(usual, rows/usual), rows/mostRanges)
}

// cut divides what is left of a run into ranges of size rows, or of a fitting size for 0.
// It goes by the rows themselves, so sparse ids and any collation come out even. The last
// range stays as open-ended as the one it was cut from, and so takes rows that are added later.
func cut(ctx context.Context, source catalog.Source, run db.Run, size int64) (db.Run, error) {
	left := make([]int64, len(run.Ranges))
	var allLeft, lastNumber int64
	run.Total = run.Passed()
	for i, r := range run.Ranges {
		if lastNumber = max(lastNumber, r.Number); r.Finished {
			continue
		}
		var err error
		if left[i], err = source.Count(ctx, r.Rest()); err != nil {
			return run, err
		}
		allLeft += left[i]
		run.Total += left[i] + int64(len(r.Open))
	}
	if size == 0 {
		size = rangeSize(allLeft)
	}
	run.Ranges = slices.Clone(run.Ranges)
	for i, rows := range left {
		if rows <= size {
			continue
		}
		whole := run.Ranges[i]
		ends, err := everyNth(ctx, source, whole.Rest(), size)
		if err != nil {
			return run, err
		}
		previous := i
		for _, end := range ends {
			lastNumber++
			run.Ranges[previous].Span.Through, previous = end, len(run.Ranges)
			run.Ranges = append(run.Ranges, db.Range{Number: lastNumber, Span: db.Span{After: end, Through: whole.Span.Through}, Remake: whole.Remake})
		}
	}
	return run, nil
}

// everyNth returns the id of every nth row of a span that has a row after it.
func everyNth(ctx context.Context, source catalog.Source, span db.Span, n int64) (ids []string, _ error) {
	var seen int64
	var previous string
	for page, err := range catalog.Pages(ctx, source, span) {
		if err != nil {
			return nil, err
		}
		for _, row := range page {
			if seen > 0 && seen%n == 0 {
				ids = append(ids, previous)
			}
			seen, previous = seen+1, row.ID
		}
	}
	return ids, nil
}
