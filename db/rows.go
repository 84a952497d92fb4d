package db

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// pageTimeout ends a query on a connection that has gone silent.
const pageTimeout = 2 * time.Minute

// Row is one record of an application, with every value as text.
type Row struct {
	ID   string
	File string
	// Columns holds the requested columns that are not NULL.
	Columns map[string]string
	// Excluded marks a row that the job leaves out. Only Scan returns these.
	Excluded bool
}

// Span is a stretch of ids. An empty bound is no bound.
type Span struct {
	From    string // inclusive
	After   string // exclusive
	Through string // inclusive
}

// Rows reads a table or query by keyset paging. Ids are compared only by
// Postgres, so their order is that of the column's collation.
type Rows struct {
	db *Postgres
	// relation has the columns id, file, wanted and c0, c1, ...
	relation string
	columns  []string
	idKind   IDKind
	// UniqueEverywhere is set when the rows that Where leaves out have unique ids too.
	UniqueEverywhere bool
	// Warnings are what the operator should hear before a run.
	Warnings []string
}

// IDKind is the type of the id column, as far as it matters.
type IDKind int

// The kinds of id.
const (
	TextID IDKind = iota
	IntegerID
	UUID
)

// IDKind returns the kind of the id column.
func (r *Rows) IDKind() IDKind { return r.idKind }

// Page returns the first rows of a span, in order. Fewer than limit means that there are no more.
func (r *Rows) Page(ctx context.Context, span Span, limit int) ([]Row, error) {
	condition, args := r.within(span)
	return r.fetch(ctx, fmt.Sprintf("wanted AND %s ORDER BY q.id LIMIT %d", condition, limit), args)
}

// Scan is Page with the rows that Where leaves out, whose originals must stay safe too.
func (r *Rows) Scan(ctx context.Context, after string, limit int) ([]Row, error) {
	condition, args := r.within(Span{After: after})
	return r.fetch(ctx, fmt.Sprintf("q.id IS NOT NULL AND %s ORDER BY q.id FETCH FIRST %d ROWS WITH TIES", condition, limit), args)
}

// Lookup returns those of the rows that still exist.
func (r *Rows) Lookup(ctx context.Context, ids []string) ([]Row, error) {
	return r.fetch(ctx, "wanted AND q.id = ANY($1) ORDER BY q.id", []any{ids})
}

// Count counts the rows of a span.
func (r *Rows) Count(ctx context.Context, span Span) (int64, error) {
	condition, args := r.within(span)
	var count int64
	err := r.db.read(ctx, 0, func(ctx context.Context, tx pgx.Tx) error {
		return tx.QueryRow(ctx, "SELECT count(*) FROM "+r.relation+" WHERE wanted AND "+condition, args...).Scan(&count)
	})
	return count, explainRead(err)
}

// within casts the parameters and never the column, which would hide its index.
func (r *Rows) within(span Span) (string, []any) {
	cast := ""
	if r.idKind == IntegerID {
		cast = "::bigint"
	}
	conditions, args := []string{"true"}, []any{}
	for _, bound := range []struct{ operator, id string }{{">=", span.From}, {">", span.After}, {"<=", span.Through}} {
		if bound.id != "" {
			args = append(args, bound.id)
			conditions = append(conditions, fmt.Sprintf("q.id %s $%d%s", bound.operator, len(args), cast))
		}
	}
	return strings.Join(conditions, " AND "), args
}

// query selects what decode reads.
func (r *Rows) query(clauses string) string {
	selected := []string{"q.id::text", "file::text", "wanted IS NOT TRUE"}
	for i := range r.columns {
		selected = append(selected, fmt.Sprintf("c%d::text", i))
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + r.relation + " WHERE " + clauses
}

func (r *Rows) fetch(ctx context.Context, clauses string, args []any) ([]Row, error) {
	var page []Row
	err := r.db.read(ctx, pageTimeout, func(ctx context.Context, tx pgx.Tx) error {
		rows, err := tx.Query(ctx, r.query(clauses), args...)
		if err != nil {
			return err
		}
		page, err = pgx.CollectRows(rows, r.decode)
		return err
	})
	return page, explainRead(err)
}

func (r *Rows) decode(row pgx.CollectableRow) (Row, error) {
	values := row.RawValues() // QueryExecModeExec receives text.
	decoded := Row{ID: string(values[0]), File: string(values[1]), Excluded: string(values[2]) == "t"}
	if len(r.columns) > 0 {
		decoded.Columns = make(map[string]string, len(r.columns))
	}
	for i, name := range r.columns {
		if value := values[3+i]; value != nil {
			decoded.Columns[name] = string(value)
		}
	}
	return decoded, nil
}

func explainRead(err error) error {
	switch code := sqlState(err); {
	case err == nil:
		return nil
	case code == codeNoPrivilege:
		return fmt.Errorf("reading rows: %w; GRANT SELECT on it to this user", err)
	case code == codeReadOnly:
		return setupErrorf("reading rows: %v; rows.query may only read", err)
	case strings.HasPrefix(code, classSyntaxOrAccess), strings.HasPrefix(code, classData), strings.HasPrefix(code, classUnsupported):
		return setupErrorf("reading rows: %v; check rows.query, rows.where and any --ids (a range is written 1..5)", err)
	}
	return fmt.Errorf("reading rows: %w", err)
}
