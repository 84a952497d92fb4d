// Package catalog opens what a job names, and says which originals it has and
// where their versions belong.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// Options say how a job's stores and databases are opened.
type Options struct {
	Log *slog.Logger
	// Writable prepares To for writing.
	Writable bool
	// OnRetry and OnSlowDown may be nil.
	OnRetry    func(error)
	OnSlowDown func()
	// Store, if set, stands in for both from and to.
	Store storage.Store
}

// Catalog is a job with its stores and rows open.
type Catalog struct {
	Job      *job.Job
	From, To storage.Store
	Source   Source
	// DistinctIDs is set where all ids are unique integers or uuids, from which templates can prove keys distinct.
	DistinctIDs bool
	// DistinctPartitions is set where no two ids have the same {id_partition} either.
	DistinctPartitions bool
	IDKind             db.IDKind
	// Listed is set where the rows are whatever is stored under From, so that some may be versions. A row's File is then its key.
	Listed bool
	// Table is nil unless the rows are in Postgres.
	Table *db.Rows

	// idColumn holds {id}, where the rows' own ids are a manifest's numbers.
	idColumn  string
	databases *Databases
	closers   []func() error
}

// Open checks everything that the job names, and fails on the first thing that is wrong. It
// completes the job with what files hold, so the job's digests and versions count only after it.
func Open(ctx context.Context, j *job.Job, options Options) (*Catalog, error) {
	if len(j.Versions) == 0 {
		return nil, job.Mistake("", "there is nothing to make; add versions to the job file, or pass --size thumb=fill:200x150")
	}
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	c := &Catalog{Job: j, databases: NewDatabases(j, options)}
	c.closers = append(c.closers, c.databases.Close)
	if err := c.open(ctx, options); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Catalog) open(ctx context.Context, options Options) (err error) {
	j := c.Job
	if j.Rows != nil && j.Rows.Manifest == nil {
		if err := c.openRows(ctx, options.Log); err != nil {
			return err
		}
	}
	settings := storage.Options{
		Endpoint: j.S3.Endpoint, Region: j.S3.Region, OnSlowDown: options.OnSlowDown,
		Retry: storage.RetryOptions{Patience: j.Limits.Outage, Log: options.Log, OnRetry: options.OnRetry},
	}
	if err := c.readFiles(ctx, settings); err != nil {
		return err
	}
	settings.Throttle = storage.NewThrottle(j.Limits.RequestsPerSecond, j.Limits.BytesPerSecond)
	settings.Connections = cmp.Or(j.Workers.Download.Max, pipeline.DefaultMaxTransfers)
	if c.From, err = c.openStore(ctx, "from", j.From, settings, options.Store); err != nil {
		return err
	}
	settings.Connections = cmp.Or(j.Workers.Upload.Max, pipeline.DefaultMaxTransfers)
	settings.Upload, settings.Writable, settings.MayBeMissing = j.Upload, options.Writable, !options.Writable
	if c.To, err = c.openStore(ctx, "to", j.To, settings, options.Store); err != nil {
		return err
	}
	if j.Rows == nil {
		c.Source, c.Listed = onlyImages(listing{c.From}), true
	}
	if j.WriteBack == nil && j.Layout.WriteBack != "" {
		options.Log.Warn(j.Layout.Library + " keeps a record of each row's versions, and will not learn of new ones unless the job has write_back: layout")
	}
	return c.checkTemplates()
}

func (c *Catalog) openStore(ctx context.Context, name string, location storage.Location, settings storage.Options, standIn storage.Store) (storage.Store, error) {
	if standIn != nil {
		return standIn, nil
	}
	store, err := storage.Open(ctx, location, settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	c.closers = append(c.closers, store.Close)
	return store, nil
}

func (c *Catalog) openRows(ctx context.Context, log *slog.Logger) error {
	postgres, err := c.databases.Rows(ctx)
	if err != nil {
		return err
	}
	rows, err := postgres.Select(ctx, c.Job.Rows.Selection)
	if err != nil {
		return err
	}
	for _, warning := range rows.Warnings {
		log.Warn(warning)
	}
	c.Source, c.Table, c.IDKind = rows, rows, rows.IDKind()
	c.DistinctIDs = rows.UniqueEverywhere && c.IDKind != db.TextID
	if c.DistinctIDs && c.IDKind == db.IntegerID {
		c.DistinctPartitions, err = partitionsDiffer(ctx, rows)
	}
	return err
}

// partitionsDiffer looks for the ids, negative or very long, that {id_partition} does not hold whole.
func partitionsDiffer(ctx context.Context, rows *db.Rows) (bool, error) {
	first, err := rows.Scan(ctx, "", 1)
	if err != nil || (len(first) > 0 && strings.HasPrefix(first[0].ID, "-")) {
		return false, err
	}
	beyond, err := rows.Scan(ctx, strconv.FormatInt(keys.LastPartitionedID, 10), 1)
	return len(beyond) == 0, err
}

// Databases returns the job's databases, which the catalog closes.
func (c *Catalog) Databases() *Databases { return c.databases }

// Close closes the stores and databases.
func (c *Catalog) Close() (err error) {
	for _, closeOne := range c.closers {
		err = errors.Join(err, closeOne())
	}
	return err
}
