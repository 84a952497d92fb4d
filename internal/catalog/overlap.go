package catalog

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/pipeline"
)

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

// owner is an original, or one of its versions, that has an address.
type owner struct {
	// original is the place among the row's originals.
	original  int
	isVersion bool
}

// FailOverlaps fails those of a row's originals whose versions would overwrite another file of
// that row. It looks at all the job's versions, whichever the entry was expanded for.
func (c *Catalog) FailOverlaps(entry Entry) {
	all := entry.Originals
	if slices.ContainsFunc(all, func(o Original) bool { return len(o.Targets) < len(c.Job.Versions) }) {
		all = c.entry(entry.Row, c.Job.Versions).Originals
	}
	fail := func(i int, err error) {
		if original := &entry.Originals[i]; original.Failure == nil {
			original.Failure = &pipeline.Failure{Cause: Conflict, Err: err}
		}
	}
	for i, original := range all {
		if original.Failure != nil { // Perhaps only on a version that was not asked for.
			all[i].Targets = entry.Originals[i].Targets
		}
		if err := c.SelfConflict(all[i]); err != nil {
			fail(i, err)
		}
	}
	if len(all) < 2 {
		return
	}
	owners := map[string]owner{}
	for i, original := range all {
		owners[c.From.Address(original.Key)] = owner{original: i}
	}
	for i, original := range all {
		for _, target := range original.Targets {
			address := c.To.Address(target.Key)
			other, taken := owners[address]
			if !taken {
				owners[address] = owner{original: i, isVersion: true}
				continue
			}
			err := fmt.Errorf("%q and %q are in one row, and %q would belong to both; rename one of them, or change keys.version",
				all[other.original].File, original.File, target.Key)
			if fail(i, err); other.isVersion {
				fail(other.original, err)
			}
		}
	}
}

// checkTemplates refuses templates that would conflict for ordinary rows, whatever their format.
// Versions with a condition may share a key, since a row need not have both.
func (c *Catalog) checkTemplates() error {
	values := keys.Values{ID: "1", Columns: map[string]string{}}
	for i, column := range c.Job.Columns() {
		values.Columns[column] = strconv.Itoa(100 + i)
	}
	var conflict error
	for _, values.File = range []string{"photo.png", "photo.jpg"} {
		var original Original
		var err error
		if original.Key, err = c.Job.Original.Original(values); err != nil {
			return nil //nolint:nilerr // A filter has refused the made-up row, and real ones are checked one by one.
		}
		for _, v := range c.Job.Versions {
			target := Target{Name: v.Name}
			if target.Key, _, err = v.Key.Version(values, original.Key, v.Name, v.Recipe.Format); err == nil && v.When == nil {
				original.Targets = append(original.Targets, target)
			}
		}
		if conflict = c.SelfConflict(original); conflict == nil {
			return nil
		}
	}
	return &job.Error{Err: conflict}
}
