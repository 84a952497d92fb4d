// Package discover works out a job from an application's database and files. It
// makes guesses at the keys and believes only those that exist. It writes nothing.
package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/storage"
)

// patience is short, since someone is waiting at the terminal.
const patience = 30 * time.Second

// Options say where to look. From and Log are required.
type Options struct {
	From storage.Location
	// Postgres is empty where there is no database.
	Postgres string
	// Table and Column narrow the search, and may be empty.
	Table, Column string
	// Environ is the environment, in which the job file can refer to the address.
	Environ []string
	Log     *slog.Logger
}

// Findings are what could be worked out.
type Findings struct {
	From storage.Location
	// Attachment is nil where there is no database.
	Attachment *Attachment
	// Others are the application's other attachments whose files exist.
	Others []*Attachment
	// Upload has the settings of the existing versions that a job must repeat.
	Upload []storage.Setting
	// Doubts say what could not be worked out, and what to do about it.
	Doubts []string

	// database is the address, or a reference to it, without any secret.
	database string
}

// Attachment is a column of file names, and where its files are.
type Attachment struct {
	column
	// guess is nil if no guess at the keys led to a file.
	guess       *guess
	originals   []original
	versions    []*version
	lacksNewest bool
}

// Table is the attachment's table, as SQL spells it.
func (a *Attachment) Table() string { return a.table.Name }

// Column is the attachment's column.
func (a *Attachment) Column() string { return a.name }

func (a *Attachment) String() string { return fmt.Sprintf("%q", a.table.Name+"."+a.name) }

// explorer is one look at an application.
type explorer struct {
	store storage.Store
	atlas *atlas
	// pages has the listings that were read, by the key that they follow.
	pages  map[string][]storage.Object
	doubts []string
}

func (e *explorer) doubt(format string, args ...any) {
	e.doubts = append(e.doubts, fmt.Sprintf(format, args...))
}

// Explore looks at an application.
func Explore(ctx context.Context, options Options) (_ *Findings, err error) {
	store, err := storage.Open(ctx, options.From, storage.Options{Retry: storage.RetryOptions{Patience: patience, Log: options.Log}})
	if err != nil {
		return nil, fmt.Errorf("from: %w", err)
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	e := &explorer{store: store, pages: map[string][]storage.Object{}}
	findings := &Findings{From: options.From}
	if options.Postgres == "" {
		e.doubt("With no database, nothing tells originals from versions, so the job takes every image under from. " +
			"If an application keeps their names, run init again with --postgres, or with " + DatabaseVariable + " set.")
	} else if err := e.explore(ctx, options, findings); err != nil {
		return nil, err
	}
	if findings.Attachment == nil || !slices.ContainsFunc(findings.Attachment.versions, (*version).isUsable) {
		e.doubt("The job's version is only an example. Put in the names and sizes that you need.")
	}
	findings.Doubts = e.doubts
	return findings, nil
}

func (e *explorer) explore(ctx context.Context, options Options, findings *Findings) error {
	postgres, err := db.Connect(ctx, options.Postgres, db.Options{Patience: patience, Log: options.Log})
	if err != nil {
		return err
	}
	defer postgres.Close()
	columns, err := findColumns(ctx, postgres, options)
	if err != nil {
		return err
	}
	var remedy string
	if findings.database, remedy = safeAddress(options.Postgres, options.Environ); remedy != "" {
		e.doubt("%s", remedy)
	}
	if e.atlas, err = chart(ctx, e.store); err != nil {
		if ctx.Err() != nil {
			return err
		}
		e.doubt("The files cannot be listed, so only the libraries' usual keys and the usual version names were tried: %v.", err)
	}
	var found, lost []*Attachment
	for _, c := range columns {
		a, err := e.attachment(ctx, postgres, c)
		if err != nil {
			return err
		}
		if a.guess == nil {
			lost = append(lost, a)
		} else {
			found = append(found, a)
		}
	}
	if len(found) == 0 {
		findings.Attachment = lost[0]
		e.explainLost(lost)
		return nil
	}
	// A column whose names are mostly there is surer than a longer one with a chance hit.
	slices.SortStableFunc(found, func(a, b *Attachment) int {
		return cmp.Compare(2*len(b.originals)/(len(b.rows)+1), 2*len(a.originals)/(len(a.rows)+1))
	})
	findings.Attachment, findings.Others = found[0], found[1:]
	return e.study(ctx, findings)
}

// attachment looks for the files of a column's newest rows, and else for the rows of
// the files that were seen, since a copy of the files may be older than the database.
func (e *explorer) attachment(ctx context.Context, postgres *db.Postgres, c column) (*Attachment, error) {
	newest := &Attachment{column: c}
	if err := e.locate(ctx, newest); err != nil || newest.guess != nil {
		return newest, err
	}
	older := &Attachment{lacksNewest: true}
	var err error
	if older.column, err = c.charted(ctx, postgres, e.atlas); err == nil {
		err = e.locate(ctx, older)
	}
	if older.guess == nil {
		return newest, err
	}
	return older, err
}

func (e *explorer) explainLost(lost []*Attachment) {
	a := lost[0]
	where := "nothing is stored under from"
	if e.atlas.example != "" {
		where = fmt.Sprintf("a stored key is %q", e.atlas.example)
	}
	switch {
	case a.table.Bare == "active_storage_blobs":
		e.doubt("This is Active Storage, whose variant keys only the application can work out. docs/frameworks.md shows how to export them.")
	case e.atlas.unlisted:
		e.doubt("No key that was tried for %s leads to a file. Check from, and set keys.original.", a)
	default:
		e.doubt("No key that was tried for %s leads to a file: row %q holds %q, and %s. Check from, and set keys.original; "+
			"keys with a secret hash need keys.path and keys.hash_secret.", a, a.rows[0].ID, a.rows[0].File, where)
	}
	if len(lost) > 1 {
		e.doubt("These columns hold image names too, and were not found either: %s.", lost[1:])
	}
}

// study works out the chosen attachment's versions and upload settings.
func (e *explorer) study(ctx context.Context, findings *Findings) (err error) {
	a := findings.Attachment
	if a.lacksNewest {
		e.doubt("The newest rows' files were not found, so this rests on older rows. From may be an old copy, or the application's keys may have changed.")
	}
	if len(a.originals) < len(a.rows) {
		e.doubt("Only %d of the %d sampled originals were found. The others are gone, or have keys of another form; plan lists some.", len(a.originals), len(a.rows))
	}
	if a.guess.layout.WriteBack != "" {
		e.doubt("%s keeps a record of each row's versions, so the job has write_back: a run updates %s.", a.guess.layout.Library, a)
	}
	if a.guess.layout.Name == "spatie" {
		e.doubt("Every model shares this table. If their conversions differ, add model_type and collection_name to rows.where, with a job for each.")
	}
	if a.guess.crowded {
		e.doubt("The folder is too large to list, so only the usual version names were tried.")
	}
	if len(a.versions) == 0 {
		e.doubt("No existing version was found, so the versions' keys are unconfirmed. Compare those that plan shows with what the application asks for.")
		return nil
	}
	if err := e.measure(ctx, a); err != nil {
		return err
	}
	var stored []string
	for _, v := range a.versions {
		stored = append(stored, v.storedKeys()...)
	}
	settings, err := storage.DroppedSettings(ctx, e.store, stored)
	for i, setting := range settings {
		if i > 0 && settings[i-1].Name == setting.Name {
			e.doubt("The existing versions differ in upload.%s: %q also occurs, as on %q.", setting.Name, setting.Value, setting.Key)
		} else {
			findings.Upload = append(findings.Upload, setting)
		}
	}
	return err
}
