package catalog

import (
	"fmt"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// Conflict is the cause of failure of an original whose version would overwrite something else.
const Conflict = pipeline.Cause("conflict")

// Entry is a row with its keys worked out. A row with a blank file name has no originals.
type Entry struct {
	ID        string
	Originals []Original
}

// Original is one file of a row.
type Original struct {
	Key     string
	Targets []Target
	// Failure is set where the original cannot even be tried.
	Failure *pipeline.Failure
}

// Target is one version of an original.
type Target struct {
	Name string
	pipeline.Target
}

// Expand works out the keys of some versions for a page of rows.
func (c *Catalog) Expand(rows []db.Row, versions []job.Version) []Entry {
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i].ID = row.ID
		if strings.TrimSpace(row.File) != "" {
			entries[i].Originals = []Original{c.original(keys.Values{ID: row.ID, File: row.File, Columns: row.Columns}, versions)}
		}
	}
	return entries
}

func (c *Catalog) original(values keys.Values, versions []job.Version) Original {
	key, err := c.Job.Original.Original(values)
	original := Original{Key: key, Targets: make([]Target, len(versions))}
	for i := 0; i < len(versions) && err == nil; i++ {
		v, target := versions[i], &original.Targets[i]
		target.Name, target.Version = v.Name, v.Recipe
		target.Key, target.Version.Format, err = v.Key.Version(values, key, v.Name, v.Recipe.Format)
	}
	if err != nil {
		return Original{Key: key, Failure: &pipeline.Failure{Cause: pipeline.Cause(storage.BadKey), Err: err}}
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

// SelfConflict reports a version that would overwrite its own original or another of its versions.
func (c *Catalog) SelfConflict(original Original) error {
	taken := make([]string, 1, 1+len(original.Targets))
	taken[0] = c.From.Address(original.Key)
	for _, target := range original.Targets {
		address := c.To.Address(target.Key)
		for i, other := range taken {
			if other == address && i == 0 {
				return fmt.Errorf("version %s would overwrite its original, %q; put {version} in keys.version, or send the versions elsewhere with to", target.Name, original.Key)
			}
			if other == address {
				return fmt.Errorf("versions %s and %s would both be stored as %q; put {version} in keys.version", original.Targets[i-1].Name, target.Name, target.Key)
			}
		}
		taken = append(taken, address)
	}
	return nil
}

// checkTemplates refuses templates that would conflict for ordinary rows, whatever their format.
func (c *Catalog) checkTemplates() error {
	values := keys.Values{ID: "1", Columns: map[string]string{}}
	for _, column := range c.Job.Columns() {
		values.Columns[column] = column
	}
	var conflict error
	for _, values.File = range []string{"photo.png", "photo.jpg"} {
		if conflict = c.SelfConflict(c.original(values, c.Job.Versions)); conflict == nil {
			return nil
		}
	}
	return &job.Error{Err: conflict}
}
