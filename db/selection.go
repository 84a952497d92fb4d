package db

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/reprint/reprint/internal/suggest"
)

// Selection says which rows a job takes. Query and Where are SQL, and the rest are names.
type Selection struct {
	Table, Query string // one of the two
	ID, File     string
	Where        string
	// Columns are the others to read.
	Columns []string
	// Placeholders are the names that need no column, and so may be what a wrong one in Columns meant.
	Placeholders []string
}

// column describes a column of the selection. A query's are never indexed or known to be unique.
type column struct {
	Name    string
	Type    uint32
	NotNull bool
	Indexed bool
	Unique  bool
}

// Select checks a selection against the database: its table, its columns, and
// that every row has an id of its own.
func (p *Postgres) Select(ctx context.Context, selection Selection) (*Rows, error) {
	from, columns, err := p.describe(ctx, selection)
	if err != nil {
		return nil, err
	}
	where := "true"
	if selection.Where != "" {
		where = "(" + statement(selection.Where) + ")"
	}
	id, err := findColumn(columns, selection.ID, "rows.id")
	if err != nil {
		return nil, err
	}
	file, err := findColumn(columns, selection.File, "rows.file")
	if err != nil {
		return nil, err
	}
	selected := []string{quote(id.Name) + " AS id", quote(file.Name) + " AS file", where + " AS wanted"}
	for i, name := range selection.Columns {
		found, err := findColumn(columns, name, "the job", selection.Placeholders...)
		if err != nil {
			return nil, err
		}
		selected = append(selected, fmt.Sprintf("%s AS c%d", quote(found.Name), i))
	}
	rows := &Rows{
		db: p, columns: selection.Columns, idKind: kindOf(id.Type),
		relation:         "(SELECT " + strings.Join(selected, ", ") + " FROM " + from + ") AS q",
		UniqueEverywhere: id.Unique || selection.Where == "",
	}
	if selection.Table != "" && !id.Indexed {
		rows.Warnings = append(rows.Warnings, fmt.Sprintf(
			"%s has no index on %s, so every page of rows reads the whole table; create one with: CREATE INDEX CONCURRENTLY ON %[1]s (%[2]s);",
			from, quote(id.Name)))
	}
	return rows, rows.checkIDs(ctx, id)
}

// statement makes a user's SQL fit between brackets, though it may end in a semicolon or a comment.
func statement(sql string) string { return terminator.ReplaceAllString(sql, "") + "\n" }

// A quote after the semicolon may mean that all this is inside a string.
var terminator = regexp.MustCompile(`;(?:[;\s]|--[^\n'"$]*)*$`)

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

func kindOf(oid uint32) IDKind {
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		return IntegerID
	case pgtype.UUIDOID:
		return UUID
	}
	return TextID
}

// findColumn prefers the exact spelling, and else takes another letter case.
func findColumn(columns []column, name, usedBy string, otherNames ...string) (column, error) {
	name = strings.Trim(name, `"`)
	for _, matches := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		found := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !matches(c.Name, name) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return column{}, setupErrorf("%s names the column %q, and the rows have %d of that name; give each its own name with AS", usedBy, name, len(found))
		}
	}
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	names = append(names, slices.DeleteFunc(slices.Clone(otherNames), func(other string) bool { return slices.Contains(names, other) })...)
	return column{}, setupErrorf("%s names the column %q, which the rows do not have; %s", usedBy, name, suggest.Nearest(name, names))
}

// describe returns the selection as SQL for a FROM clause, and its columns.
func (p *Postgres) describe(ctx context.Context, selection Selection) (from string, columns []column, err error) {
	err = p.read(ctx, pageTimeout, func(ctx context.Context, tx pgx.Tx) (err error) {
		if selection.Table != "" {
			from, columns, err = describeTable(ctx, tx, selection.Table)
			return err
		}
		from = "(" + statement(selection.Query) + ") AS selected"
		columns, err = describeQuery(ctx, tx, from)
		return err
	})
	if _, mistake := errors.AsType[*SetupError](err); mistake {
		return "", nil, err
	}
	return from, columns, explainRead(err)
}

func describeQuery(ctx context.Context, tx pgx.Tx, from string) ([]column, error) {
	rows, err := tx.Query(ctx, "SELECT * FROM "+from+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	rows.Next() // The description arrives with the first read.
	var columns []column
	for _, field := range rows.FieldDescriptions() {
		columns = append(columns, column{Name: field.Name, Type: field.DataTypeOID})
	}
	rows.Close()
	return columns, rows.Err()
}

func describeTable(ctx context.Context, tx pgx.Tx, name string) (string, []column, error) {
	// As spelled first, since Prisma and others make tables such as "Image", and then as SQL would fold it.
	parts := strings.SplitN(strings.ReplaceAll(name, `"`, ""), ".", 2)
	spelled := pgx.Identifier(parts).Sanitize()
	var table *string
	err := tx.QueryRow(ctx, "SELECT coalesce(to_regclass($1), to_regclass(lower($1)))::text", spelled).Scan(&table)
	if err != nil {
		return "", nil, err
	}
	if table == nil {
		known, err := tableNames(ctx, tx)
		if err != nil {
			return "", nil, err
		}
		return "", nil, setupErrorf("rows.table: this database has no table %q; %s", name, suggest.Nearest(name, known))
	}
	// A view's indexes are its tables', and an inherited table's unique index does not cover its children.
	rows, err := tx.Query(ctx, `
		SELECT attname::text, atttypid, attnotnull,
		       relkind NOT IN ('r', 'p', 'm') OR count(indexrelid) > 0,
		       count(*) FILTER (WHERE indisunique AND indnkeyatts = 1 AND indpred IS NULL) > 0
		           AND (relkind = 'p' OR NOT relhassubclass)
		FROM pg_attribute
		JOIN pg_class ON pg_class.oid = attrelid
		LEFT JOIN pg_index ON indrelid = attrelid AND indkey[0] = attnum AND indisvalid
		WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
		GROUP BY attnum, attname, atttypid, attnotnull, relkind, relhassubclass ORDER BY attnum`, *table)
	if err != nil {
		return "", nil, err
	}
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[column])
	return *table, columns, err
}

func tableNames(ctx context.Context, tx pgx.Tx) ([]string, error) {
	rows, err := tx.Query(ctx, `
		SELECT pg_class.oid::regclass::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
		  AND nspname NOT IN ('information_schema', 'reprint') AND nspname NOT LIKE 'pg\_%' ORDER BY 1`)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// checkIDs looks for what would make keyset paging skip rows, unless the schema rules it out.
func (r *Rows) checkIDs(ctx context.Context, id column) error {
	blank := "q.id IS NULL"
	if r.idKind == TextID {
		blank += " OR q.id::text = ''"
		if id.Type == pgtype.TextOID || id.Type == pgtype.VarcharOID {
			blank = "q.id IS NULL OR q.id = ''" // The index can answer this form.
		}
	}
	checks := []struct {
		needed         bool
		query, problem string
	}{
		{true, "SELECT '' FROM " + r.relation + " WHERE wanted AND false", ""},
		{!id.NotNull || r.idKind == TextID, "SELECT '' FROM " + r.relation + " WHERE wanted AND (" + blank + ") LIMIT 1",
			"is NULL or empty in some rows; fill it in, leave them out with rows.where, or name another column"},
		{!id.Unique, "SELECT ' ' || q.id::text FROM " + r.relation + " WHERE wanted GROUP BY q.id HAVING count(*) > 1 LIMIT 1",
			"is not unique, so rows would be missed; name a unique column. Several rows have the id"},
	}
	for _, check := range checks {
		if !check.needed {
			continue
		}
		var example string
		err := r.db.read(ctx, 0, func(ctx context.Context, tx pgx.Tx) error {
			return tx.QueryRow(ctx, check.query).Scan(&example)
		})
		if err == nil {
			return setupErrorf("rows.id: the column %q %s%s", id.Name, check.problem, example)
		}
		if !errors.Is(err, pgx.ErrNoRows) {
			return explainRead(err)
		}
	}
	return nil
}
