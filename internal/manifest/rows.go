package manifest

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/reprint/reprint/db"
)

// Page returns the first rows of a span, in order. Fewer than limit means that there are no more.
func (m *Manifest) Page(_ context.Context, span db.Span, limit int) ([]db.Row, error) {
	first, last, err := m.bounds(span)
	if err != nil {
		return nil, err
	}
	return m.rows(nil, first, min(last, first+int64(limit)-1))
}

// Scan is Page, since a manifest leaves no row out.
func (m *Manifest) Scan(ctx context.Context, after string, limit int) ([]db.Row, error) {
	return m.Page(ctx, db.Span{After: after}, limit)
}

// Lookup returns those of the rows that exist, in order.
func (m *Manifest) Lookup(_ context.Context, ids []string) (rows []db.Row, err error) {
	var numbers []int64
	for _, id := range ids {
		if number, err := strconv.ParseInt(id, 10, 64); err == nil && number >= 1 && number <= m.entries.count {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		if rows, err = m.rows(rows, number, number); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// Count counts the rows of a span.
func (m *Manifest) Count(_ context.Context, span db.Span) (int64, error) {
	first, last, err := m.bounds(span)
	return max(0, last-first+1), err
}

func (m *Manifest) bounds(span db.Span) (first, last int64, err error) {
	number := func(id string, unbounded int64) int64 {
		if id == "" {
			return unbounded
		}
		n, parseErr := strconv.ParseInt(id, 10, 64)
		if parseErr != nil {
			err = fmt.Errorf("%q is not the number of an entry; a manifest's rows are numbered from 1", id)
		}
		return min(n, m.entries.count+1)
	}
	first = max(1, number(span.From, 1), number(span.After, 0)+1)
	last = max(0, min(m.entries.count, number(span.Through, m.entries.count)))
	return first, last, err
}

func (m *Manifest) rows(rows []db.Row, first, last int64) ([]db.Row, error) {
	err := m.entries.read(first, last, func(number int64, values []string) {
		row := db.Row{ID: strconv.FormatInt(number, 10), File: values[0]}
		if len(m.columns) > 0 {
			row.Columns = make(map[string]string, len(m.columns))
		}
		for i, name := range m.columns {
			if values[1+i] != "" {
				row.Columns[name] = values[1+i]
			}
		}
		rows = append(rows, row)
	})
	return rows, err
}
