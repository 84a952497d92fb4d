package discover

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/internal/suggest"
)

const (
	// Only a table's newest rows are read: that is quick, and they have the versions that the application makes today.
	newestRows = 5000
	// sampledRows is enough to meet wide, tall and small originals.
	sampledRows = 32

	imageExtension = `[.](jpe?g|jfif|png|gif|webp|avif|hei[cf]|tiff?|bmp)`
)

var imageName = regexp.MustCompile(`(?i)^[^\n]*` + imageExtension + `$`)

// column is one that holds the names of images.
type column struct {
	table db.Table
	name  string
	rows  []db.Row
	// size is about how many rows have a name.
	size int64
}

// firstName returns the first name that a value holds in one way, or "" unless that is an image's.
func firstName(files layout.Files, value string) string {
	if names, err := files.Names(value); err == nil && len(names) > 0 && imageName.MatchString(names[0]) {
		return names[0]
	}
	return ""
}

// holds reports whether most of the column's values can be read in one way.
func (c column) holds(files layout.Files) bool {
	read := 0
	for _, row := range c.rows {
		if firstName(files, row.File) != "" {
			read++
		}
	}
	return 2*read > len(c.rows)
}

// findColumns returns one column or more, the largest first.
func findColumns(ctx context.Context, postgres *db.Postgres, options Options) ([]column, error) {
	tables, err := postgres.Tables(ctx)
	if err != nil {
		return nil, err
	}
	searches, err := searchesIn(tables, options)
	if err != nil {
		return nil, err
	}
	var columns []column
	for _, search := range searches {
		found, err := columnsOf(ctx, postgres, search)
		if search.Last = 0; err == nil && len(found) == 0 && options.Table != "" {
			found, err = columnsOf(ctx, postgres, search)
		}
		if err != nil {
			return nil, err
		}
		columns = append(columns, found...)
	}
	if len(columns) == 0 {
		return nil, errors.New("no column in " + postgres.String() + " holds names such as photo.jpg; init reads the newest rows of each table " +
			"that has a primary key and that this user may SELECT. Check --postgres, or name a table with --table to have all of it read")
	}
	slices.SortStableFunc(columns, func(a, b column) int { return cmp.Compare(b.size, a.size) })
	return columns, nil
}

// searchesIn covers the tables and columns that can be searched, and that the options ask for.
func searchesIn(tables []db.Table, options Options) ([]db.Search, error) {
	var tableNames, columnNames []string
	var kept []db.Search
	named := false
	for _, table := range tables {
		tableNames = append(tableNames, table.Name)
		if options.Table != "" && !strings.EqualFold(table.Name, options.Table) && !strings.EqualFold(table.Bare, options.Table) {
			continue
		}
		if named = true; table.ID == "" && options.Table != "" {
			return nil, job.Mistake("--table", "%s has no primary key of one column, which init needs; write the job by hand, with rows.id", table.Name)
		}
		columnNames = append(columnNames, table.Texts...)
		columns := slices.DeleteFunc(slices.Clone(table.Texts), func(name string) bool { return options.Column != "" && !strings.EqualFold(name, options.Column) })
		if table.ID != "" && len(columns) > 0 {
			kept = append(kept, db.Search{Table: table, Columns: columns, Pattern: imageExtension, Last: newestRows})
		}
	}
	switch {
	case options.Table != "" && !named:
		return nil, job.Mistake("--table", "this user can read no table %q; %s", options.Table, suggest.Nearest(options.Table, tableNames))
	case options.Column != "" && len(kept) == 0:
		return nil, job.Mistake("--column", "there is no text or JSON column %q; %s", options.Column, suggest.Nearest(options.Column, columnNames))
	}
	return kept, nil
}

func columnsOf(ctx context.Context, postgres *db.Postgres, search db.Search) ([]column, error) {
	hits, err := postgres.Hits(ctx, search)
	if err != nil {
		return nil, err
	}
	var columns []column
	for i, name := range search.Columns {
		if hits[i] == 0 {
			continue
		}
		c := column{table: search.Table, name: name, size: max(hits[i], search.Table.Rows*hits[i]/newestRows)}
		rows, err := postgres.Select(ctx, search.Selection(name))
		if err == nil {
			c.rows, err = rows.Sample(ctx, db.Span{}, sampledRows)
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(layout.All(), func(l layout.Layout) bool { return c.holds(l.Files) }) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// charted returns the column with, for its rows, those whose ids were seen among the files.
func (c column) charted(ctx context.Context, postgres *db.Postgres, a *atlas) (column, error) {
	rows, err := postgres.Select(ctx, db.Selection{Table: c.table.Name, ID: c.table.ID, File: c.name})
	if err == nil {
		c.rows, err = rows.Lookup(ctx, a.idsOf(rows.IDKind()))
	}
	if _, unfit := errors.AsType[*db.SetupError](err); unfit {
		err = nil // The files' ids are of another type than this table's.
	}
	c.rows = slices.DeleteFunc(c.rows, func(row db.Row) bool { return row.File == "" })
	c.rows = c.rows[:min(len(c.rows), sampledRows)]
	return c, err
}
