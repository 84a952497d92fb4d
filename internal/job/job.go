// Package job reads a job file and the flags that override it.
package job

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/internal/manifest"
	"github.com/reprint/reprint/internal/suggest"
	"github.com/reprint/reprint/internal/writeback"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// Job says what to make from what. Zero fields mean the defaults.
type Job struct {
	Name     string
	From, To storage.Location
	// Rows is nil where the job takes every image under From.
	Rows     *Rows
	Original keys.Template
	Versions []Version
	// Layout is zero where the job names none.
	Layout layout.Layout
	// WriteBack is nil where the application's tables are only read.
	WriteBack *writeback.Statement
	// Replace declares the files that a listing finds at version keys to be old versions.
	Replace bool
	// State is a Postgres address or the path of a SQLite file.
	State   string
	Workers Workers
	Upload  storage.UploadOptions
	S3      S3
	Limits  Limits
}

// Rows says where the names of the originals are.
type Rows struct {
	// Postgres may hold a password, so it is never shown or stored.
	Postgres string
	db.Selection
	// Manifest is nil where the rows are in Postgres. Of Selection it uses ID, File and Columns.
	Manifest *Manifest
	Files    layout.Files
}

// Manifest is a file that lists the rows.
type Manifest struct {
	File   storage.Location
	Format manifest.Format
	// Digest stands for the content, once catalog.Open has read it.
	Digest string
}

// Version is one output of every original.
type Version struct {
	Name string
	Key  keys.Template
	// Recipe lacks what From and a row's columns add, which [Job.RecipeFor] does.
	Recipe imageops.Version
	// From names the version that this one is made from, if any.
	From string
	// When names boolean columns, all of which must be true for a row to have this version.
	When []string

	// format is spelled as the job does, since some layouts make that the extension.
	format string
	// outer names the version that this one is nested in.
	outer     string
	watermark storage.Location
	perRow    []rowOption
}

// Workers are the sizes of the stages' pools.
type Workers struct {
	Download, Upload pipeline.Workers
	Process          int
}

// S3 overrides the SDK's settings.
type S3 struct {
	Endpoint, Region string
	// Server is the state's name for the endpoint in use, once a run has looked it up. It is empty for AWS.
	Server string
}

// Limits bound what a run takes and how long it waits.
type Limits struct {
	Memory    int64
	FileSize  int64
	Image     imageops.Limits
	ImageTime time.Duration
	Outage    time.Duration
	// RequestsPerSecond and BytesPerSecond cap S3 traffic, and are 0 for no cap.
	RequestsPerSecond float64
	BytesPerSecond    int64
}

// Error is a mistake in a job file or in flags.
type Error struct {
	// Where is a file and line, or a flag. It is empty for the job as a whole.
	Where string
	Err   error
}

func (e *Error) Error() string {
	if e.Where == "" {
		return e.Err.Error()
	}
	return e.Where + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Mistake returns an *Error about a flag, or about the whole job if where is empty.
func Mistake(where, format string, args ...any) error {
	return &Error{Where: where, Err: fmt.Errorf(format, args...)}
}

// at gives err a place, unless it has a closer one.
func at(where string, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return &Error{Where: where, Err: err}
}

// Select returns the named versions in the job's order, or all if there are no names.
func (j *Job) Select(names []string) ([]Version, error) {
	known := j.VersionNames()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, Mistake("--only", "the job has no version %q; %s", name, suggest.Nearest(name, known))
		}
	}
	if j.WriteBack != nil && len(names) > 0 {
		if err := j.WriteBack.Allows(names); err != nil {
			return nil, at("--only", err)
		}
	}
	return slices.DeleteFunc(slices.Clone(j.Versions), func(v Version) bool {
		return len(names) > 0 && !slices.Contains(names, v.Name)
	}), nil
}

// VersionNames lists the versions in the job's order.
func (j *Job) VersionNames() []string {
	var names []string
	for _, v := range j.Versions {
		names = append(names, v.Name)
	}
	return names
}

// Columns lists the columns that the job reads beside the id and the file.
func (j *Job) Columns() []string {
	var columns []string
	for _, template := range j.templates() {
		columns = append(columns, template.Columns()...)
	}
	for _, v := range j.Versions {
		columns = append(columns, v.When...)
	}
	if j.WriteBack != nil {
		columns = append(columns, j.WriteBack.Columns()...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// UsesID reports whether any template needs a row's id.
func (j *Job) UsesID() bool { return slices.ContainsFunc(j.templates(), keys.Template.UsesID) }

func (j *Job) templates() []keys.Template {
	templates := []keys.Template{j.Original}
	for _, v := range j.Versions {
		templates = append(templates, v.Key)
		for _, option := range v.perRow {
			templates = append(templates, option.value)
		}
	}
	return templates
}
