package conflict

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	_ "modernc.org/sqlite" // The index is a temporary SQLite database.
)

// claim says that an original, or one of its versions, has an address. Two
// addresses with one hash would fail a sound row, and never let a conflict by.
type claim struct {
	Address int64
	// Source is the original's address, so rows that name the same file make the same claims.
	Source int64
	// Version is empty for the original itself.
	Version string
	Row     string
}

func hash(address string) int64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(address)) // A hash never fails.
	return int64(sum.Sum64() >> 1)
}

// index keeps claims on disk, so that memory does not grow with the rows.
// SQLite unlinks the file as it opens it, so not even SIGKILL leaves it behind.
type index struct{ db *sql.DB }

func openIndex(ctx context.Context) (*index, error) {
	db, err := sql.Open("sqlite", "")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // Each connection would have a database of its own.
	x := &index{db}
	err = x.exec(ctx, `PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000;
		CREATE TABLE unsorted (address INTEGER, source INTEGER, version TEXT, row TEXT);
		CREATE TABLE claims (address INTEGER, source INTEGER, version TEXT, row TEXT, PRIMARY KEY (address, source, version)) WITHOUT ROWID`)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return x, nil
}

func (x *index) close() error { return x.db.Close() }

// load takes claims in any order. They count once sort has run.
func (x *index) load(ctx context.Context, claims []claim) error {
	return x.insert(ctx, "INSERT INTO unsorted VALUES (?, ?, ?, ?)", claims)
}

// sort fills the index in key order, which is many times quicker than at random.
func (x *index) sort(ctx context.Context) error {
	return x.exec(ctx, "INSERT OR IGNORE INTO claims SELECT * FROM unsorted ORDER BY address; DROP TABLE unsorted")
}

// add takes claims, and returns all that there then are on their addresses.
func (x *index) add(ctx context.Context, claims []claim) (map[int64][]claim, error) {
	addresses := make([]int64, len(claims))
	for i, c := range claims {
		addresses[i] = c.Address
	}
	known, err := x.lookup(ctx, addresses)
	if err != nil {
		return nil, err
	}
	var fresh []claim
	for _, c := range claims {
		if !slices.ContainsFunc(known[c.Address], func(k claim) bool { return k.Source == c.Source && k.Version == c.Version }) {
			fresh, known[c.Address] = append(fresh, c), append(known[c.Address], c)
		}
	}
	return known, x.insert(ctx, "INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?)", fresh)
}

// lookup returns claims by address. Of a key that a million rows share, three claims tell as much as all.
func (x *index) lookup(ctx context.Context, addresses []int64) (map[int64][]claim, error) {
	list, err := json.Marshal(slices.Compact(slices.Sorted(slices.Values(addresses))))
	if err != nil {
		return nil, err
	}
	rows, err := x.db.QueryContext(ctx, `SELECT c.address, c.source, c.version, c.row FROM json_each(?) AS wanted
		CROSS JOIN claims AS c ON c.address = wanted.value
		AND c.source <= coalesce((SELECT source FROM claims WHERE address = wanted.value ORDER BY source LIMIT 1 OFFSET 2), 9223372036854775807)`, string(list))
	if err != nil {
		return nil, explain(err)
	}
	defer func() { _ = rows.Close() }() // Err reports what Close would.
	found := make(map[int64][]claim, len(addresses))
	for rows.Next() {
		var c claim
		if err := rows.Scan(&c.Address, &c.Source, &c.Version, &c.Row); err != nil {
			return nil, explain(err)
		}
		found[c.Address] = append(found[c.Address], c)
	}
	return found, explain(rows.Err())
}

func (x *index) insert(ctx context.Context, statement string, claims []claim) error {
	if len(claims) == 0 {
		return nil
	}
	// The driver starts a goroutine for each statement that can be cancelled, and a page is quick.
	ctx = context.WithoutCancel(ctx)
	tx, err := x.db.BeginTx(ctx, nil)
	if err != nil {
		return explain(err)
	}
	defer func() { _ = tx.Rollback() }() // After a commit there is nothing to undo.
	insert, err := tx.PrepareContext(ctx, statement)
	if err != nil {
		return explain(err)
	}
	defer func() { _ = insert.Close() }() // The commit closes it too.
	for _, c := range claims {
		if _, err := insert.ExecContext(ctx, c.Address, c.Source, c.Version, c.Row); err != nil {
			return explain(err)
		}
	}
	return explain(tx.Commit())
}

func (x *index) exec(ctx context.Context, statements string) error {
	_, err := x.db.ExecContext(ctx, statements)
	return explain(err)
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("checking keys for conflicts: %w; the check needs temporary disk space, so point TMPDIR at a writable folder with room", err)
}
