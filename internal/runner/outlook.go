package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/conflict"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/schedule"
)

// Outlook is the half of a session that decides what to make. It writes nothing.
type Outlook struct {
	Catalog *catalog.Catalog
	// State is nil outside a session if nothing has run.
	State *db.State
	// Source, Versions and Request are the rows and the work that the options leave.
	Source   catalog.Source
	Versions []job.Version
	Request  schedule.Request
	Checker  *conflict.Checker

	options Options
	// leftOpen is nil unless the job has a write-back.
	leftOpen map[string]bool
}

// Look returns the outlook of a run that is not going to start. Close its Checker after use.
func Look(ctx context.Context, c *catalog.Catalog, options Options, scanned func(rows int64)) (_ *Outlook, err error) {
	o := &Outlook{Catalog: c, options: options}
	if o.Versions, err = c.Job.Select(options.Only); err != nil {
		return nil, err
	}
	if o.State, err = c.Databases().State(ctx, db.ReadOnly); err != nil && !errors.Is(err, db.ErrNoState) {
		return nil, err
	}
	if _, err := o.findServer(ctx); err != nil {
		return nil, err
	}
	return o, o.narrow(ctx, scanned)
}

// narrow opens the checker, and leaves it open only if it succeeds.
func (o *Outlook) narrow(ctx context.Context, scanned func(rows int64)) (err error) {
	options, j := o.options, o.Catalog.Job
	if err := o.findLeftOpen(ctx); err != nil {
		return err
	}
	if o.Checker, err = conflict.Open(ctx, o.Catalog, o.State, scanned); err != nil {
		return err
	}
	o.Request = schedule.Request{
		Shard: options.Shard.Index, Scope: options.scope(), Shards: options.Shard.Count,
		Source: j.SourceDigest(), Versions: j.VersionDigests(o.Versions), Restart: options.Restart,
	}
	o.Source = o.Checker.Source
	if options.Retry {
		o.Source = failedRows{o.Source, o.State}
	}
	if o.Source, o.Request.Span, err = options.Narrow(ctx, o.Catalog, o.Source); err != nil {
		return errors.Join(err, o.Checker.Close())
	}
	return nil
}

// Need is what a row needs: its entry, with only the targets that are to be made.
type Need struct {
	catalog.Entry
	failedBefore bool
	// partial marks a row that is not getting all its versions, and so cannot mend a failure.
	partial bool
}

// Needs decides what to make for some rows. The versions in remake are made even where they exist.
func (o *Outlook) Needs(ctx context.Context, rows []db.Row, remake []string) ([]Need, error) {
	return o.needs(ctx, rows, remake, false)
}

func (o *Outlook) needs(ctx context.Context, rows []db.Row, remake []string, reopened bool) (_ []Need, err error) {
	writesBack := o.Catalog.Job.WriteBack != nil
	entries := o.Catalog.Expand(rows, o.Versions)
	if err := o.Checker.Check(ctx, entries); err != nil {
		return nil, err
	}
	var failedBefore map[string]bool
	if o.State != nil {
		if failedBefore, err = o.State.FailedAmong(ctx, catalog.IDs(rows)); err != nil {
			return nil, err
		}
	}
	isForced := func(id string, target catalog.Target) bool {
		unwritten := writesBack && (reopened || o.leftOpen[id])
		return unwritten || (!o.options.Missing && (failedBefore[id] || slices.Contains(remake, target.Name)))
	}
	stock, err := o.Catalog.TakeStock(ctx, entries, isForced)
	if err != nil {
		return nil, err
	}
	needs := make([]Need, len(entries))
	for i, entry := range entries {
		need := &needs[i]
		need.Entry, need.failedBefore = entry, failedBefore[entry.ID]
		catalog.Each(entries[i:i+1], func(id string, original *catalog.Original) {
			isNeeded := func(target catalog.Target) bool {
				condition := stock.Of(*original, target)
				return isForced(id, target) || condition == catalog.Absent || (condition == catalog.Stale && !o.options.Missing)
			}
			if writesBack && slices.ContainsFunc(original.Targets, isNeeded) {
				return // The statement needs the facts of every version.
			}
			all := len(original.Targets)
			original.Targets = slices.DeleteFunc(original.Targets, func(target catalog.Target) bool { return !isNeeded(target) })
			need.partial = need.partial || len(original.Targets) < all
		})
	}
	return needs, nil
}
