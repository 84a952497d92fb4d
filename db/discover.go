package db

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Table is one of an application's tables.
type Table struct {
	// Name is as SQL spells it, with its schema if need be, and Bare has neither schema nor quotes.
	Name, Bare string
	// ID is the primary key, or another unique column. It is empty if there is none.
	ID string
	// Rows is the planner's estimate, and 0 if there is none.
	Rows int64
	// Texts are the columns that could hold a file's name.
	Texts []string
}

// Tables lists the tables and columns that this user may read.
func (p *Postgres) Tables(ctx context.Context) (tables []Table, err error) {
	err = p.read(ctx, pageTimeout, func(ctx context.Context, tx pgx.Tx) error {
		rows, err := tx.Query(ctx, `
			SELECT c.oid::regclass::text, relname::text,
			       coalesce((SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
			                 WHERE indrelid = c.oid AND indisunique AND indisvalid AND indnkeyatts = 1 AND indpred IS NULL AND attnotnull
			                   AND has_column_privilege(c.oid, attnum, 'SELECT') ORDER BY indisprimary DESC, attnum LIMIT 1), ''),
			       greatest(reltuples, 0)::bigint,
			       ARRAY(SELECT attname::text FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
			             WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND has_column_privilege(c.oid, attnum, 'SELECT')
			               AND (typcategory = 'S' OR typname IN ('json', 'jsonb', '_text', '_varchar')) ORDER BY attnum)
			FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
			WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname NOT IN ('information_schema', 'reprint') AND nspname NOT LIKE 'pg\_%'
			  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
			ORDER BY 1`)
		if err != nil {
			return err
		}
		tables, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Table])
		return err
	})
	return tables, explainRead(err)
}

// Search looks for a regular expression, in any letter case, near the start of the values in a table's
// Last rows by id. If Last is 0 it reads the whole table.
type Search struct {
	Table   Table
	Columns []string
	Pattern string
	Last    int
}

// Hits counts the rows that match, for each of the columns.
func (p *Postgres) Hits(ctx context.Context, s Search) (hits []int64, err error) {
	counts := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		counts[i] = "count(*) FILTER (WHERE " + s.matches(column) + ")"
	}
	err = p.read(ctx, 0, func(ctx context.Context, tx pgx.Tx) error {
		return tx.QueryRow(ctx, "SELECT ARRAY["+strings.Join(counts, ", ")+"]::bigint[] FROM "+s.window()).Scan(&hits)
	})
	return hits, explainRead(err)
}

// Selection is the rows that match in one column.
func (s Search) Selection(column string) Selection {
	return Selection{Query: "SELECT * FROM " + s.window(), ID: s.Table.ID, File: column, Where: s.matches(column)}
}

func (s Search) matches(column string) string {
	return fmt.Sprintf("left(%s::text, 2000) ~* $pattern$%s$pattern$", quote(column), s.Pattern)
}

// window names its columns, since a user may be allowed only those.
func (s Search) window() string {
	selected, newest := []string{quote(s.Table.ID)}, ""
	for _, column := range s.Columns {
		if column != s.Table.ID {
			selected = append(selected, quote(column))
		}
	}
	if s.Last > 0 {
		newest = fmt.Sprintf(" ORDER BY 1 DESC LIMIT %d", s.Last)
	}
	return "(SELECT " + strings.Join(selected, ", ") + " FROM " + s.Table.Name + newest + ") AS searched"
}
