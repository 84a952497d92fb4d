package conflict

import (
	"context"

	"github.com/reprint/reprint/internal/catalog"
)

// Suspects returns the ids of up to limit rows that have a version at an address which
// something else claims too. Check has the last word on each. scanned is false where
// the templates made it needless to read the rows.
func (k *Checker) Suspects(ctx context.Context, limit int) (ids []string, scanned bool, err error) {
	if k.index == nil {
		return nil, false, nil
	}
	rows, err := k.index.db.QueryContext(ctx, `SELECT DISTINCT row FROM claims WHERE version <> '' AND address IN (
		SELECT address FROM claims WHERE version <> '' OR NOT ? GROUP BY address HAVING count(*) > 1) LIMIT ?`, mayReplace(k.catalog), limit)
	if err != nil {
		return nil, true, explain(err)
	}
	defer func() { _ = rows.Close() }() // Err reports what Close would.
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, true, explain(err)
		}
		ids = append(ids, id)
	}
	return ids, true, explain(rows.Err())
}

// mayReplace reports whether a listed file at a version's key counts as an old version.
func mayReplace(c *catalog.Catalog) bool { return c.Listed && c.Job.Replace }
