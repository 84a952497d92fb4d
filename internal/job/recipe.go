package job

import (
	"fmt"
	"iter"
	"slices"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/storage"
)

// rowOption is an option of a recipe whose value holds a row's columns.
type rowOption struct {
	name  string
	value keys.Template
}

func (v *Version) setPerRow(option, value string) error {
	if option != "focus" && option != "crop" {
		return fmt.Errorf("%q has a placeholder, and only focus and crop can be read from columns", value)
	}
	template, err := keys.ParseOriginal(value)
	v.perRow = append(v.perRow, rowOption{option, template})
	return err
}

func (j *Job) version(name string) (Version, bool) {
	for i := 0; name != "" && i < len(j.Versions); i++ {
		if j.Versions[i].Name == name {
			return j.Versions[i], true
		}
	}
	return Version{}, false
}

// lineage yields a version, the one that it is made from, and so on.
func (j *Job) lineage(v Version) iter.Seq[Version] {
	return func(yield func(Version) bool) {
		for more := true; more && yield(v); {
			v, more = j.version(v.From)
		}
	}
}

// Wanted reports whether a row has this version. NULL counts as false.
func (v Version) Wanted(row keys.Values) (bool, error) {
	for _, column := range v.When {
		text, present := row.Columns[column]
		if !present {
			return false, nil
		}
		holds, err := parseBool(text)
		if err != nil {
			return false, fmt.Errorf("version %s depends on the column %q, whose value %w", v.Name, column, err)
		}
		if !holds {
			return false, nil
		}
	}
	return true, nil
}

// VariesByRow reports whether a row's columns shape a version.
func (j *Job) VariesByRow(v Version) bool {
	for step := range j.lineage(v) {
		if len(step.perRow) > 0 {
			return true
		}
	}
	return false
}

// RecipeFor returns a version's whole recipe for one row. An error is about that row's values.
func (j *Job) RecipeFor(v Version, row keys.Values) (imageops.Version, error) {
	recipe := v.Recipe
	for _, option := range v.perRow {
		// A NULL is empty here, and a focus or crop of which every part is empty is unset.
		columns := map[string]string{}
		for _, column := range option.value.Columns() {
			columns[column] = row.Columns[column]
		}
		value, err := option.value.Original(keys.Values{ID: row.ID, File: row.File, Columns: columns})
		if err == nil {
			err = recipe.Set(option.name, value)
		}
		if err != nil {
			return recipe, fmt.Errorf("version %s, from %s: %w", v.Name, option.value, err)
		}
	}
	if from, exists := j.version(v.From); exists {
		parent, err := j.RecipeFor(from, row)
		recipe.From = &parent
		return recipe, err
	}
	return recipe, nil
}

// LoadWatermarks reads each watermark's picture once, and then checks the recipes, which are complete.
func (j *Job) LoadWatermarks(read func(storage.Location) ([]byte, error)) error {
	pictures := map[storage.Location][]byte{}
	for i := range j.Versions {
		v := &j.Versions[i]
		if v.watermark == (storage.Location{}) {
			continue
		}
		var err error
		if pictures[v.watermark] == nil {
			pictures[v.watermark], err = read(v.watermark)
		}
		if err == nil {
			err = v.Recipe.SetWatermark(pictures[v.watermark])
		}
		if err != nil {
			return Mistake("versions."+v.Name, "cannot use the watermark %s: %w", v.watermark, err)
		}
	}
	for _, v := range j.Versions {
		var from *imageops.Version
		for _, step := range slices.Backward(slices.Collect(j.lineage(v))) {
			step.Recipe.From, from = from, &step.Recipe
		}
		if err := from.Validate(); err != nil {
			return at("versions."+v.Name, err)
		}
	}
	return nil
}
