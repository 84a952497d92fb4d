package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/internal/suggest"
	"github.com/reprint/reprint/internal/writeback"
	"github.com/reprint/reprint/storage"
)

func (d *draft) completeRows(scheme layout.Scheme) error {
	rows := &d.rows
	d.Rows = rows
	rows.ID = cmp.Or(rows.ID, "id")
	rows.File = cmp.Or(rows.File, scheme.Column, "file")
	rows.Files = cmp.Or(rows.Files, d.Layout.Files, layout.OneName)
	if d.manifest.File != (storage.Location{}) {
		rows.Manifest = &d.manifest
	} else if rows.Query == "" {
		rows.Table = cmp.Or(rows.Table, scheme.Table)
	}
	switch {
	case rows.Manifest != nil && rows.Postgres+rows.Table+rows.Query+rows.Where != "":
		return errors.New("rows.manifest stands in for postgres, table, query and where, so remove those; state: can name a database for the checkpoint")
	case rows.Manifest != nil:
	case d.manifest.Format != "":
		return errors.New("rows.format describes rows.manifest, which is not given")
	case rows.Postgres == "":
		return errors.New("rows needs postgres, the database's address, such as postgres: ${DATABASE_URL}, or else a manifest")
	case strings.HasPrefix(rows.Postgres, "$"):
		return errors.New("rows.postgres: put a variable's name in braces, as in ${DATABASE_URL}")
	case (rows.Table == "") == (rows.Query == ""):
		return errors.New("rows needs either table or query, and not both")
	}
	if err := d.completeWriteBack(); err != nil {
		return fmt.Errorf("write_back: %w", err)
	}
	if rows.Columns = d.Columns(); len(d.Versions) > 0 {
		rows.Placeholders = d.Versions[0].Key.BuiltIn()
	}
	return nil
}

func (d *draft) completeWriteBack() (err error) {
	text, own := d.writeBack, strings.EqualFold(d.writeBack, "layout")
	switch {
	case text == "":
		return nil
	case d.rows.Manifest != nil:
		return errors.New("it needs rows from Postgres, to see that a row's file has not changed; load the manifest into a table and join it in rows.query")
	case own && d.Layout.WriteBack == "":
		return errors.New("only the shrine and spatie layouts have a statement of their own; give one in SQL, or remove the line")
	case own && d.Layout.Files == layout.ShrineData && d.To != d.From:
		return errors.New("the layout's statement records versions in the original's storage, so remove to, or write a statement that names the other one")
	case own && d.rows.Table == "":
		return errors.New("the layout's statement needs rows.table; with rows.query, write the statement out")
	case own:
		quote := func(parts ...string) string { return pgx.Identifier(parts).Sanitize() }
		bare := func(name string) string { return strings.ReplaceAll(name, `"`, "") }
		text = d.Layout.WriteBackFor(quote(strings.SplitN(bare(d.rows.Table), ".", 2)...), quote(bare(d.rows.ID)), quote(bare(d.rows.File)))
	}
	if d.WriteBack, err = writeback.Parse(text, d.VersionNames()); err != nil {
		return err
	}
	d.WriteBack.Merges = own
	for i := range d.Versions {
		d.Versions[i].Recipe.Placeholder = d.WriteBack.NeedsPlaceholder(d.Versions[i].Name)
	}
	return nil
}

func (d *draft) checkListing() error {
	if d.writeBack != "" {
		return errors.New("write_back needs rows, from the database that it writes to")
	}
	if !d.Original.IsFile() || d.Layout.Files != "" {
		return errors.New("keys.original, keys.path and keys.layout need rows to fill them in; to take the images under one prefix, add the prefix to from")
	}
	if i := slices.IndexFunc(d.Versions, func(v Version) bool { return v.When != nil }); i >= 0 {
		return fmt.Errorf("the when of version %s names a column, and the job has no rows", d.Versions[i].Name)
	}
	if columns := d.Columns(); len(columns) > 0 {
		return fmt.Errorf("{%s} would be a column, and the job has no rows; %s", columns[0], suggest.Nearest(columns[0], d.Versions[0].Key.BuiltIn()))
	}
	return nil
}
