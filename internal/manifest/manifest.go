// Package manifest reads a list of originals from a file: names, CSV, JSON Lines or an S3 Inventory.
//
// Open reads the file once, and copies what the job needs to a scratch file. Entries are numbered
// from 1, and those numbers are the rows' ids.
package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"

	"github.com/reprint/reprint/storage"
)

// Format is the form of a manifest. The zero Format is found from the content.
type Format string

// The forms of a manifest.
const (
	List      Format = "list"
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
	Inventory Format = "inventory"
)

// Options say which manifest to read, and what to take from it.
type Options struct {
	// File is the manifest's own location, as storage.Fetch takes it.
	File   storage.Location
	Format Format
	// FileColumn names the column of file names, and Columns the others to read.
	FileColumn string
	Columns    []string
	// IDColumn is empty, or the one of Columns that holds the application's ids.
	IDColumn string
	// From is where the originals are. An inventory's keys, and whole addresses, are made relative to it.
	From    storage.Location
	Storage storage.Options
	// Log may be nil.
	Log *slog.Logger
}

// Error is a mistake in a manifest.
type Error struct {
	File string
	// Line is 0 for the file as a whole.
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Manifest is a manifest that has been read. It is safe for concurrent use.
type Manifest struct {
	// Format is the form that the file had.
	Format Format
	// Digest changes when the entries do, and not when only their spelling in the file does.
	Digest string
	// LastID is the last value of the id column if all are plain whole numbers in rising order, and else -1.
	LastID int64

	columns []string
	entries *spool
}

// Open reads and checks a whole manifest.
func Open(ctx context.Context, options Options) (*Manifest, error) {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	entries, err := newSpool(1 + len(options.Columns))
	if err != nil {
		return nil, err
	}
	m := &Manifest{columns: options.Columns, entries: entries, LastID: -1}
	ids := newRisingIDs(options)
	r := reader{Options: options, emit: func(values []string) error {
		ids.see(values)
		return entries.add(values)
	}}
	if m.Format, err = r.read(ctx, options.File); err == nil {
		m.Digest, err = entries.seal()
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	if ids.field > 0 {
		m.LastID = ids.last
	}
	if entries.count == 0 {
		options.Log.Warn(fmt.Sprintf("%s names no files under %s", options.File, options.From))
	}
	return m, nil
}

// Close deletes the scratch file.
func (m *Manifest) Close() error { return m.entries.file.Close() }

// risingIDs shows ids to be unique without remembering them.
type risingIDs struct {
	// field is the id's place among an entry's values, or 0 once an id is out of order.
	field int
	last  int64
}

func newRisingIDs(options Options) *risingIDs {
	ids := &risingIDs{last: -1}
	for i, name := range options.Columns {
		if name == options.IDColumn {
			ids.field = 1 + i
		}
	}
	return ids
}

func (r *risingIDs) see(values []string) {
	if r.field == 0 {
		return
	}
	text := values[r.field]
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id <= r.last || (text[0] < '1' && text != "0") {
		r.field = 0
	}
	r.last = id
}
