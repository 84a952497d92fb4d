// Package migrations holds the schema of the run state. The same SQL serves
// Postgres and SQLite. A released file is never edited: add the next one.
package migrations

import "embed"

// Files are goose migrations, numbered from 1 without gaps.
//
//go:embed *.sql
var Files embed.FS
