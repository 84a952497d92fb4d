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
	"github.com/reprint/reprint/internal/suggest"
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
}

// Version is one output of every original.
type Version struct {
	Name   string
	Key    keys.Template
	Recipe imageops.Version
}

// Workers are the sizes of the stages' pools.
type Workers struct {
	Download, Upload pipeline.Workers
	Process          int
}

// S3 overrides the SDK's settings.
type S3 struct{ Endpoint, Region string }

// Limits bound what a run takes and how long it waits.
type Limits struct {
	Memory    int64
	FileSize  int64
	Image     imageops.Limits
	ImageTime time.Duration
	Outage    time.Duration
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
	var known []string
	for _, v := range j.Versions {
		known = append(known, v.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, Mistake("--only", "the job has no version %q; %s", name, suggest.Nearest(name, known))
		}
	}
	return slices.DeleteFunc(slices.Clone(j.Versions), func(v Version) bool {
		return len(names) > 0 && !slices.Contains(names, v.Name)
	}), nil
}

// Columns lists the columns that the job reads beside the id and the file.
func (j *Job) Columns() []string {
	columns := j.Original.Columns()
	for _, v := range j.Versions {
		columns = append(columns, v.Key.Columns()...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}
