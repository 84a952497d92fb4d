// Package catalog opens what a job names, and says which originals it has and
// where their versions belong.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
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
}

// Catalog is a job with its stores and rows open.
type Catalog struct {
	Job      *job.Job
	From, To storage.Store
	Source   Source
	// DistinctIDs is set where all ids are unique integers or uuids, from which templates can prove keys distinct.
	DistinctIDs bool
	IDKind      db.IDKind

	databases *Databases
	closers   []func() error
}

// Open checks everything that the job names, and fails on the first thing that is wrong.
func Open(ctx context.Context, j *job.Job, options Options) (*Catalog, error) {
	if len(j.Versions) == 0 {
		return nil, job.Mistake("", "there is nothing to make; add versions to the job file, or pass --size thumb=fill:200x150")
	}
	c := &Catalog{Job: j, databases: NewDatabases(j, options)}
	c.closers = append(c.closers, c.databases.Close)
	if err := c.open(ctx, options); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Catalog) open(ctx context.Context, options Options) (err error) {
	j := c.Job
	if j.Rows != nil {
		if err := c.openRows(ctx, options.Log); err != nil {
			return err
		}
	}
	settings := storage.Options{
		Endpoint: j.S3.Endpoint, Region: j.S3.Region, OnSlowDown: options.OnSlowDown,
		Retry:       storage.RetryOptions{Patience: j.Limits.Outage, Log: options.Log, OnRetry: options.OnRetry},
		Connections: cmp.Or(j.Workers.Download.Max, pipeline.DefaultMaxTransfers),
	}
	if c.From, err = c.openStore(ctx, "from", j.From, settings); err != nil {
		return err
	}
	settings.Connections = cmp.Or(j.Workers.Upload.Max, pipeline.DefaultMaxTransfers)
	settings.Upload, settings.Writable = j.Upload, options.Writable
	if c.To, err = c.openStore(ctx, "to", j.To, settings); err != nil {
		return err
	}
	if j.Rows == nil {
		c.Source = listImages(c.From)
	}
	return c.checkTemplates()
}

func (c *Catalog) openStore(ctx context.Context, name string, location storage.Location, settings storage.Options) (storage.Store, error) {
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
	c.Source, c.IDKind = rows, rows.IDKind()
	c.DistinctIDs = rows.UniqueEverywhere && c.IDKind != db.TextID
	return nil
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
