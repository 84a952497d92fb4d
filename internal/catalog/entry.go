package catalog

import (
	"cmp"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// Causes of failure that are known before an original is read.
const (
	// Conflict is a version that would overwrite something else.
	Conflict = pipeline.Cause("conflict")
	// BadValue is a column that holds what the job cannot use.
	BadValue = pipeline.Cause("bad-value")
)

// Entry is a row with its keys worked out. A row with a blank file name has no originals.
type Entry struct {
	ID        string
	Originals []Original
	// Row is what they were worked out from.
	Row db.Row
}

// Original is one file of a row.
type Original struct {
	// File is its name as the row has it.
	File string
	Key  string
	// Targets leaves out the versions whose condition the row does not meet.
	Targets []Target
	// Failure is set where the original cannot even be tried.
	Failure *pipeline.Failure
}

// Target is one version of an original.
type Target struct {
	Name string
	// Variant tells apart the pictures that rows make of one file. It is empty unless their columns shape the version.
	Variant string
	pipeline.Target
}

// Expand works out the keys of some versions for a page of rows.
func (c *Catalog) Expand(rows []db.Row, versions []job.Version) []Entry {
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = c.entry(row, versions)
	}
	return entries
}

func (c *Catalog) entry(row db.Row, versions []job.Version) Entry {
	entry := Entry{ID: row.ID, Row: row}
	values, files := keys.Values{ID: row.ID, Columns: row.Columns}, layout.OneName
	if c.Job.Rows != nil {
		files = c.Job.Rows.Files
	}
	names, err := files.Names(row.File)
	if err == nil && len(names) > 0 && c.idColumn != "" {
		values.ID, err = c.idOf(row)
	}
	if err != nil {
		entry.Originals = []Original{{File: row.File, Key: row.File, Failure: &pipeline.Failure{Cause: BadValue, Err: err}}}
		return entry
	}
	for _, values.File = range names {
		entry.Originals = append(entry.Originals, c.original(values, versions))
	}
	return entry
}

// original keeps the key of an original that fails, since other rows must still not overwrite it.
func (c *Catalog) original(values keys.Values, versions []job.Version) Original {
	key, err := c.Job.Original.Original(values)
	failed := func(cause pipeline.Cause, err error) Original {
		return Original{File: values.File, Key: cmp.Or(key, values.File), Failure: &pipeline.Failure{Cause: cause, Err: err}}
	}
	if err != nil {
		return failed(pipeline.Cause(storage.BadKey), err)
	}
	original := Original{File: values.File, Key: key, Targets: make([]Target, 0, len(versions))}
	for _, v := range versions {
		wanted, err := v.Wanted(values)
		if err != nil {
			return failed(BadValue, err)
		}
		if !wanted {
			continue
		}
		target := Target{Name: v.Name}
		if target.Version, err = c.Job.RecipeFor(v, values); err != nil {
			return failed(BadValue, err)
		}
		if c.Job.VariesByRow(v) {
			target.Variant = target.Version.Fingerprint()
		}
		if target.Key, target.Version.Format, err = v.Key.Version(values, key, v.Name, v.Recipe.Format); err != nil {
			return failed(pipeline.Cause(storage.BadKey), err)
		}
		original.Targets = append(original.Targets, target)
	}
	return original
}

// Each calls visit for every original that has not failed.
func Each(entries []Entry, visit func(id string, original *Original)) {
	for _, entry := range entries {
		for i := range entry.Originals {
			if entry.Originals[i].Failure == nil {
				visit(entry.ID, &entry.Originals[i])
			}
		}
	}
}

// TargetKeys lists the keys of the versions of every original that has not failed.
func TargetKeys(entries []Entry) []string {
	var all []string
	Each(entries, func(_ string, original *Original) {
		for _, target := range original.Targets {
			all = append(all, target.Key)
		}
	})
	return all
}
