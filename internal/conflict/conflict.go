// Package conflict finds the versions that would overwrite an original, or
// another original's version, before anything is written.
package conflict

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// Checker knows the keys of all of a job's rows, or has proof that it need not.
type Checker struct {
	catalog *catalog.Catalog
	// Source is the job's rows, less the files of a listing that are versions.
	Source catalog.Source
	// index is nil where the templates prove that rows cannot meet.
	index *index
	// mixed is nil unless the versions of a listing land among its originals.
	mixed *mixed

	mu sync.Mutex
	// lastScanned is the highest id in the index.
	lastScanned string
}

// Open reads every row if the templates call for it, and reports how many it has read
// to scanned. state may be nil where nothing has run and nothing will be written.
func Open(ctx context.Context, c *catalog.Catalog, state *db.State, scanned func(rows int64)) (*Checker, error) {
	k := &Checker{catalog: c, Source: c.Source, mixed: newMixed(c, state)}
	if proven(c) {
		return k, nil
	}
	if k.mixed != nil {
		k.Source = catalog.Filter(k.Source, k.mixed.withoutWritten)
	}
	var err error
	if k.index, err = openIndex(); err != nil {
		return nil, err
	}
	if err := k.scan(ctx, scanned); err != nil {
		return nil, errors.Join(err, k.Close())
	}
	if c.Listed {
		k.Source = catalog.Filter(k.Source, k.withoutVersions)
	}
	return k, nil
}

// proven reports whether the templates alone keep each row's keys from all other rows'.
func proven(c *catalog.Catalog) bool {
	if !c.DistinctIDs {
		return false
	}
	inStore := func(space keys.Space, store storage.Store) keys.Space {
		address := store.Address(space.Prefix + "0") // A prefix alone is no key.
		space.Prefix = address[:len(address)-1]
		return space
	}
	spaces := []keys.Space{inStore(c.Job.Original.OriginalSpace(), c.From)}
	for _, version := range c.Job.Versions {
		space := inStore(version.Key.VersionSpace(c.Job.Original, version.Name), c.To)
		spaces = append(spaces, space)
		for _, other := range spaces {
			if !keys.Apart(space, other, c.DistinctPartitions) {
				return false
			}
		}
	}
	return true
}

func (k *Checker) scan(ctx context.Context, scanned func(rows int64)) error {
	var rows int64
	for page, err := range catalog.ScanPages(ctx, k.Source, "") {
		if err != nil {
			return err
		}
		if err := k.index.load(k.claims(page)); err != nil {
			return err
		}
		k.lastScanned = page[len(page)-1].ID
		rows += int64(len(page))
		scanned(rows)
	}
	return k.index.sort(ctx)
}

// scanNewRows protects the originals that an application has stored since the run began.
func (k *Checker) scanNewRows(ctx context.Context) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	for page, err := range catalog.ScanPages(ctx, k.Source, k.lastScanned) {
		if err == nil {
			err = k.index.add(k.claims(page))
		}
		if err != nil {
			return err
		}
		k.lastScanned = page[len(page)-1].ID
	}
	return nil
}

func (k *Checker) claims(page []db.Row) []claim {
	var claims []claim
	for _, entry := range k.catalog.Expand(page, k.catalog.Job.Versions) {
		for _, original := range entry.Originals {
			if entry.Row.Excluded {
				original.Targets = nil
			}
			claims = append(claims, k.claimsOf(entry.ID, original)...)
		}
	}
	return claims
}

// claimsOf returns the original's own claim, and then one for each target.
func (k *Checker) claimsOf(id string, original catalog.Original) []claim {
	address := k.catalog.From.Address(original.Key)
	source := hash(address)
	claims := append(make([]claim, 0, 1+len(original.Targets)), claim{Address: source, Source: source, Row: id})
	for _, target := range original.Targets {
		c := claim{Address: hash(k.catalog.To.Address(target.Key)), Source: source, Version: target.Name, Row: id}
		if target.Variant != "" {
			c.Source = hash(address + "\x00" + target.Variant)
		}
		claims = append(claims, c)
	}
	return claims
}

// withoutVersions drops the listed files that are at the key of another file's version.
func (k *Checker) withoutVersions(_ context.Context, page []db.Row) ([]db.Row, error) {
	kept := page[:0]
	for _, row := range page {
		claims, err := k.index.lookup(hash(k.catalog.From.Address(row.File)))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(claims, func(c claim) bool { return c.Version != "" && c.Source != c.Address }) {
			kept = append(kept, row)
		}
	}
	return kept, nil
}

// Check fails the originals of a page that are in conflict.
func (k *Checker) Check(ctx context.Context, entries []catalog.Entry) error {
	for _, entry := range entries { // The proof keeps rows apart, and says nothing of one row's files.
		k.catalog.FailOverlaps(entry)
	}
	if k.mixed != nil {
		if err := k.mixed.check(ctx, entries); err != nil {
			return err
		}
	}
	if k.index == nil {
		return nil
	}
	if k.catalog.Table != nil {
		if err := k.scanNewRows(ctx); err != nil {
			return err
		}
	}
	// A row may be new or changed since the scan, so the whole page's claims go in again first.
	wanted := map[*catalog.Original][]claim{}
	catalog.Each(entries, func(id string, original *catalog.Original) { wanted[original] = k.claimsOf(id, *original) })
	for _, claims := range wanted {
		if err := k.index.add(claims); err != nil {
			return err
		}
	}
	for original, claims := range wanted {
		if err := k.failClashes(original, claims[1:]); err != nil {
			return err
		}
	}
	return nil
}

// failClashes takes the claim of each of an original's targets.
func (k *Checker) failClashes(original *catalog.Original, claims []claim) error {
	for i, mine := range claims {
		others, err := k.index.lookup(mine.Address)
		if err != nil {
			return err
		}
		for _, other := range others {
			if clash := k.clash(original.Targets[i], mine, other); clash != nil && original.Failure == nil {
				fail(original, clash)
			}
		}
	}
	return nil
}

func (k *Checker) clash(target catalog.Target, mine, other claim) error {
	switch {
	case other.Version == "" && mayReplace(k.catalog):
		return nil
	case other.Version == "":
		return fmt.Errorf("version %s would overwrite %q, the original of row %q; change keys.version, or rename one of the files", target.Name, target.Key, other.Row)
	case other.Source != mine.Source || other.Version != mine.Version:
		return fmt.Errorf("version %s would be stored as %q, and so would version %s of %q; make keys.version tell them apart, as {id} or {name} does, or rename one of the files",
			target.Name, target.Key, other.Version, other.Row)
	}
	return nil
}

// Claim must be called with what is about to be written, so that later runs know those files for versions.
func (k *Checker) Claim(ctx context.Context, entries []catalog.Entry) error {
	if k.mixed == nil {
		return nil
	}
	return k.mixed.claim(ctx, entries)
}

// Close deletes the index.
func (k *Checker) Close() error {
	if k.index == nil {
		return nil
	}
	return k.index.close()
}

func fail(original *catalog.Original, err error) {
	original.Failure = &pipeline.Failure{Cause: catalog.Conflict, Err: err}
}
