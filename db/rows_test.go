package db_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/testenv"
)

func table(name string) db.Selection { return db.Selection{Table: name, ID: "id", File: "file"} }

func queried(sql string) db.Selection { return db.Selection{Query: sql, ID: "id", File: "file"} }

func selectRows(t *testing.T, postgres *db.Postgres, selection db.Selection) *db.Rows {
	t.Helper()
	rows, err := postgres.Select(t.Context(), selection)
	must(t, err)
	return rows
}

func idsOf(rows []db.Row) []string {
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return ids
}

func walk(t *testing.T, rows *db.Rows, span db.Span, limit int) []string {
	t.Helper()
	var ids []string
	for {
		page, err := rows.Page(t.Context(), span, limit)
		must(t, err)
		if ids = append(ids, idsOf(page)...); len(page) < limit {
			return ids
		}
		span.After = page[len(page)-1].ID
	}
}

func TestPagingFollowsPostgresOrderForEveryKindOfID(t *testing.T) {
	t.Parallel()
	const awkward = `(ARRAY['a', 'B', 'é', 'it''s ', '"q",', '{x}', '\', ' ', 'NULL'])[n % 9 + 1] || n`
	kinds := []struct {
		column, value string
		kind          db.IDKind
	}{
		{"smallint", "n", db.IntegerID},
		{"integer", "n * n * 7 - 500", db.IntegerID},
		{"bigint", "9223372036854775807 - n * 1000000007::bigint", db.IntegerID},
		{"uuid", "md5(n::text)::uuid", db.UUID},
		{"text", awkward, db.TextID},
		{`varchar(20) COLLATE "und-x-icu"`, awkward, db.TextID},
		{"char(8)", "'k' || n", db.TextID},
		{"numeric", "n * 1.5", db.TextID},
	}
	direct := testenv.Postgres(t)
	conn, err := pgx.Connect(t.Context(), direct)
	must(t, err)
	defer conn.Close(t.Context())
	routes := map[string]*db.Postgres{"direct": connect(t, direct), "pgbouncer": connect(t, testenv.PgBouncer(t, direct))}
	for i, k := range kinds {
		name := fmt.Sprint("t", i)
		execute(t, direct, fmt.Sprintf("CREATE TABLE %s (id %s PRIMARY KEY, file text); INSERT INTO %[1]s SELECT %[3]s, 'f' FROM generate_series(1, 50) n", name, k.column, k.value))
		var want []string
		must(t, conn.QueryRow(t.Context(), "SELECT array_agg(id::text ORDER BY id) FROM "+name).Scan(&want))
		for route, postgres := range routes {
			for form, selection := range map[string]db.Selection{"table": table(name), "query": queried("SELECT * FROM " + name)} {
				t.Run(k.column+"/"+route+"/"+form, func(t *testing.T) {
					rows := selectRows(t, postgres, selection)
					if got := walk(t, rows, db.Span{}, 7); !slices.Equal(got, want) || rows.IDKind() != k.kind || rows.Warnings != nil {
						t.Errorf("read %q as the kind %d with the warnings %q, want %q", got, rows.IDKind(), rows.Warnings, want)
					}
					span := db.Span{From: want[10], Through: want[29]}
					count, err := rows.Count(t.Context(), span)
					if got := walk(t, rows, span, 10); !slices.Equal(got, want[10:30]) || count != 20 || err != nil {
						t.Errorf("%+v holds %q and counts %d: %v", span, got, count, err)
					}
					found, err := rows.Lookup(t.Context(), want[1:])
					if !slices.Equal(idsOf(found), want[1:]) || err != nil {
						t.Errorf("looked up %q: %v", idsOf(found), err)
					}
				})
			}
		}
	}
}

const images = `CREATE TABLE images (id int PRIMARY KEY, file text, owner text, deleted bool);
	INSERT INTO images VALUES (1, 'a.jpg', 'ann', false), (2, NULL, NULL, false), (3, 'c.jpg', '', true), (4, 'd.jpg', 'dan', NULL);`

func TestWhereAndOtherColumns(t *testing.T) {
	t.Parallel()
	selection := table("images")
	selection.Where, selection.Columns = "NOT images.deleted -- kept", []string{"owner"}
	rows := selectRows(t, connect(t, database(t, images)), selection)
	page, err := rows.Page(t.Context(), db.Span{Through: "99999999999"}, 10)
	must(t, err)
	want := []db.Row{{ID: "1", File: "a.jpg", Columns: map[string]string{"owner": "ann"}}, {ID: "2", Columns: map[string]string{}}}
	if !reflect.DeepEqual(page, want) {
		t.Errorf("read %+v", page)
	}
	all, err := rows.Scan(t.Context(), "1", 10)
	must(t, err)
	if len(all) != 3 || all[0].Excluded || !all[1].Excluded || !all[2].Excluded || !maps.Equal(all[1].Columns, map[string]string{"owner": ""}) {
		t.Errorf("scanned %+v", all)
	}
	found, err := rows.Lookup(t.Context(), []string{"3", "1", "77"})
	if !slices.Equal(idsOf(found), []string{"1"}) || err != nil {
		t.Errorf("looked up %+v: %v", found, err)
	}
	if found, err := rows.Lookup(t.Context(), nil); len(found) > 0 || err != nil {
		t.Errorf("looking up nothing gave %+v: %v", found, err)
	}
}

func TestSelectionsAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	postgres := connect(t, database(t, images+`
		CREATE SCHEMA app; CREATE TABLE app."Image" ("Id" int PRIMARY KEY, "fileName" text); INSERT INTO app."Image" SELECT id, file FROM images;
		CREATE TABLE "order" AS TABLE images; CREATE VIEW seen AS TABLE images;
		CREATE TABLE parted (LIKE images INCLUDING ALL) PARTITION BY RANGE (id);
		CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted TABLE images`))
	for _, selection := range []db.Selection{
		table("IMAGES"), table("public.images"), table("order"), table("seen"), table("parted"),
		{Table: "app.Image", ID: "Id", File: "fileName"},
		{Table: `"app"."Image"`, ID: "id", File: `"fileName"`},
		{Table: "images", ID: "id", File: "file", Where: "file LIKE '%.jpg' OR file IS NULL;"},
		queried("SELECT id, file FROM images ORDER BY file DESC;\n"),
		queried("-- all of them\nSELECT * FROM images -- really"),
		queried("SELECT * FROM images; -- all of them"),
		queried("WITH i AS (TABLE images) SELECT id, '{\"a\": \"$1\"}'::jsonb ->> 'a' AS file FROM i"),
	} {
		rows, err := postgres.Select(t.Context(), selection)
		if err != nil {
			t.Errorf("%+v: %v", selection, err)
		} else if got := walk(t, rows, db.Span{}, 3); !slices.Equal(got, []string{"1", "2", "3", "4"}) {
			t.Errorf("%+v gives %q", selection, got)
		}
	}
}

func TestMistakesAreNamedBeforeAnyRowIsRead(t *testing.T) {
	t.Parallel()
	postgres := connect(t, database(t, images+`
		CREATE TABLE twice (id int, file text); INSERT INTO twice VALUES (1, 'a'), (7, 'b'), (7, 'c');
		CREATE TABLE nulls (id int UNIQUE, file text); INSERT INTO nulls VALUES (NULL, 'a');
		CREATE TABLE blanks (id text PRIMARY KEY, file text); INSERT INTO blanks VALUES ('', 'a');
		CREATE TABLE pairs (id int, n int, file text, PRIMARY KEY (id, n)); INSERT INTO pairs VALUES (1, 1, 'a'), (1, 2, 'b');
		CREATE TABLE parent (LIKE images INCLUDING ALL); CREATE TABLE child () INHERITS (parent);
		INSERT INTO parent TABLE images; INSERT INTO child TABLE images`))
	for _, c := range []struct {
		selection db.Selection
		says      []string
	}{
		{table("image"), []string{"no table", "images"}},
		{table("nowhere.images"), []string{"no table"}},
		{db.Selection{Table: "images", ID: "id", File: "fiel"}, []string{"rows.file", "file"}},
		{db.Selection{Table: "images", ID: "id", File: "file", Columns: []string{"ownr"}}, []string{"ownr", "owner"}},
		{db.Selection{Table: "images", ID: "id", File: "file", Where: "gone IS NULL"}, []string{"gone", "rows.where"}},
		{db.Selection{Table: "images", ID: "id", File: "file", Where: "id"}, []string{"boolean", "rows.where"}},
		{table("twice"), []string{"not unique", "id 7"}},
		{table("pairs"), []string{"not unique"}},
		{table("parent"), []string{"not unique"}},
		{table("nulls"), []string{"NULL"}},
		{table("blanks"), []string{"empty"}},
		{queried("SELECT a.id, b.file FROM images a, images b"), []string{"not unique"}},
		{queried("SELECT * FROM images a JOIN images b ON a.id = b.id"), []string{"AS"}},
		{queried("SELEC 1"), []string{"syntax", "rows.query"}},
		{queried("DELETE FROM images RETURNING *"), []string{"rows.query"}},
		{queried("SELECT * FROM images FOR UPDATE"), []string{"only read"}},
		{queried("WITH gone AS (DELETE FROM images RETURNING *) SELECT * FROM gone"), []string{"rows.query"}},
	} {
		t.Run(strings.Join(c.says, " "), func(t *testing.T) {
			_, err := postgres.Select(t.Context(), c.selection)
			if _, ok := errors.AsType[*db.SetupError](err); !ok {
				t.Errorf("%+v gives %v, a %T", c.selection, err, err)
			}
			wantError(t, err, c.says...)
		})
	}
	rows := selectRows(t, postgres, table("images"))
	if got := walk(t, rows, db.Span{}, 10); len(got) != 4 {
		t.Errorf("the table now holds %q", got)
	}
	_, err := rows.Page(t.Context(), db.Span{From: "abc"}, 1)
	wantError(t, err, "--ids")
}

func TestScanKeepsRowsThatShareAnIDTogether(t *testing.T) {
	t.Parallel()
	selection := table("history")
	selection.Where = "current"
	rows := selectRows(t, connect(t, database(t, `CREATE TABLE history (id int, file text, current bool);
		INSERT INTO history VALUES (1, 'a', false), (1, 'b', false), (1, 'c', true), (2, 'd', true)`)), selection)
	page, err := rows.Scan(t.Context(), "", 2)
	if len(page) != 3 || err != nil || rows.UniqueEverywhere {
		t.Errorf("scanned %+v: %v", page, err)
	}
}

func TestTheWarningAboutAnIndexGivesAStatementThatWorks(t *testing.T) {
	t.Parallel()
	address := database(t, `CREATE TABLE "My Photos" (id int, file text)`)
	postgres := connect(t, address)
	warnings := selectRows(t, postgres, table("My Photos")).Warnings
	if len(warnings) != 1 {
		t.Fatalf("the warnings are %q", warnings)
	}
	_, statement, _ := strings.Cut(warnings[0], "with: ")
	execute(t, address, statement)
	if warnings := selectRows(t, postgres, table("My Photos")).Warnings; warnings != nil {
		t.Errorf("the warnings are still %q", warnings)
	}
}
