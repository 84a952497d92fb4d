package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/manifest"
	"github.com/reprint/reprint/storage"
)

const largestWatermark = 32 << 20

// readFiles reads the watermarks and the manifest.
func (c *Catalog) readFiles(ctx context.Context, settings storage.Options) error {
	err := c.Job.LoadWatermarks(func(location storage.Location) ([]byte, error) {
		file, err := storage.Fetch(ctx, location, settings)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		picture, err := io.ReadAll(io.LimitReader(file, largestWatermark+1))
		if len(picture) > largestWatermark {
			return nil, errors.New("a watermark may be at most 32 MiB")
		}
		return picture, err
	})
	if err != nil || c.Job.Rows == nil || c.Job.Rows.Manifest == nil {
		return err
	}
	return c.openManifest(ctx, settings)
}

func (c *Catalog) openManifest(ctx context.Context, settings storage.Options) error {
	rows := c.Job.Rows
	columns := rows.Columns
	if c.Job.UsesID() {
		if c.idColumn = rows.ID; !slices.Contains(columns, rows.ID) {
			columns = slices.Concat(columns, []string{rows.ID})
		}
	}
	m, err := manifest.Open(ctx, manifest.Options{
		File: rows.Manifest.File, Format: rows.Manifest.Format, FileColumn: rows.File, Columns: columns, IDColumn: c.idColumn,
		From: c.Job.From, Storage: settings, Log: settings.Retry.Log,
	})
	if _, mistake := errors.AsType[*manifest.Error](err); mistake {
		return &job.Error{Err: err}
	}
	if err != nil {
		return err
	}
	c.closers = append(c.closers, m.Close)
	rows.Manifest.Digest = m.Digest
	c.Source, c.IDKind = m, db.IntegerID
	c.DistinctIDs = m.LastID >= 0
	c.DistinctPartitions = c.DistinctIDs && m.LastID <= keys.LastPartitionedID
	if m.Format != manifest.Inventory {
		return nil
	}
	if !c.Job.Original.IsFile() {
		return job.Mistake("", "an inventory gives whole keys, so remove keys.original or keys.layout; to take the images under one prefix, add it to from")
	}
	c.Source, c.Listed = onlyImages(m), true
	return nil
}

func (c *Catalog) idOf(row db.Row) (string, error) {
	id, ok := row.Columns[c.idColumn]
	if !ok {
		return "", fmt.Errorf("the manifest's column %q is empty, so {id} has no value", c.idColumn)
	}
	return id, nil
}
