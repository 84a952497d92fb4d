package db

import (
	"context"
	"fmt"
)

// Sample returns, in order, up to limit rows from all over a span. They are
// chosen by a hash of their ids, so the same rows come back each time.
func (r *Rows) Sample(ctx context.Context, span Span, limit int) ([]Row, error) {
	condition, args := r.within(span)
	chosen := fmt.Sprintf("SELECT q.id FROM %s WHERE wanted AND %s ORDER BY hashtext(q.id::text) LIMIT %d", r.relation, condition, limit)
	return r.fetch(ctx, "wanted AND q.id IN ("+chosen+") ORDER BY q.id", args)
}
