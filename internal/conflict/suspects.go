package conflict

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/reprint/reprint/internal/catalog"
)

// Suspects returns the ids of up to limit rows that have a version at an address which
// something else claims too. Check has the last word on each. scanned is false where
// the templates made it needless to read the rows.
func (k *Checker) Suspects(ctx context.Context, limit int) (ids []string, scanned bool, err error) {
	if k.index == nil {
		return nil, false, nil
	}
	suspects := map[string]bool{}
	var previous claim
	for _, b := range k.index.sorted {
		encoded, err := k.index.read(b)
		if err != nil || ctx.Err() != nil {
			return nil, true, cmp.Or(err, ctx.Err())
		}
		for c := range decode(encoded) {
			if c.Version == "" && mayReplace(k.catalog) {
				continue
			}
			if previous.Row != "" && previous.Address == c.Address {
				for _, rival := range [...]claim{previous, c} {
					if rival.Version != "" && len(suspects) < limit {
						suspects[strings.Clone(rival.Row)] = true
					}
				}
			}
			previous = c
		}
	}
	return slices.Sorted(maps.Keys(suspects)), true, nil
}

// mayReplace reports whether a listed file at a version's key counts as an old version.
func mayReplace(c *catalog.Catalog) bool { return c.Listed && c.Job.Replace }
