package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/reprint/reprint/storage"
)

// Condition is the state of a stored version.
type Condition int

// The conditions. A version whose original is gone is Current, since nothing better can be made.
const (
	Absent Condition = iota
	Stale            // older than its original
	Current
)

// Stock is what is stored for a page of entries.
type Stock struct{ originals, versions map[string]storage.Object }

// TakeStock looks up the entries' versions and originals. Targets that ignore accepts count as absent.
func (c *Catalog) TakeStock(ctx context.Context, entries []Entry, ignore func(id string, target Target) bool) (stock Stock, err error) {
	var originals, versions []string
	Each(entries, func(id string, original *Original) {
		before := len(versions)
		for _, target := range original.Targets {
			if !ignore(id, target) {
				versions = append(versions, target.Key)
			}
		}
		if len(versions) > before {
			originals = append(originals, original.Key)
		}
	})
	if c.From.Address("") == c.To.Address("") { // One listing serves both.
		stock.versions, err = storage.StatMany(ctx, c.To, slices.Concat(originals, versions))
		stock.originals = stock.versions
		return stock, err
	}
	if stock.versions, err = storage.StatMany(ctx, c.To, versions); err == nil && len(stock.versions) > 0 {
		stock.originals, err = storage.StatMany(ctx, c.From, originals)
	}
	return stock, err
}

// Of returns the condition of one of an original's versions.
func (s Stock) Of(original Original, target Target) Condition {
	version, exists := s.versions[target.Key]
	if !exists {
		return Absent
	}
	made, changed := version.Modified, s.originals[original.Key].Modified
	if made.Nanosecond() == 0 { // S3 gives whole seconds, where a folder or a listing may give more.
		changed = changed.Truncate(time.Second)
	}
	if made.Before(changed) {
		return Stale
	}
	return Current
}
