package pipeline

import (
	"maps"
	"slices"
)

// Checkpoint follows rows that begin in order and finish in any order. Every
// row up to its cursor is finished, except the few that are open. A slow row
// thus holds back only itself, and ids are never compared, so their order can
// be a database's collation. It is not safe for concurrent use.
type Checkpoint struct {
	cursor string
	open   map[string]struct{}
}

// ResumeCheckpoint goes on from a saved Position. The caller does the open
// rows again, and then those after the cursor.
func ResumeCheckpoint(cursor string, open []string) *Checkpoint {
	c := &Checkpoint{cursor: cursor, open: make(map[string]struct{}, len(open))}
	for _, id := range open {
		c.Reopen(id)
	}
	return c
}

// Begin opens the next row.
func (c *Checkpoint) Begin(id string) {
	c.cursor = id
	c.Reopen(id)
}

// Reopen marks a row at or before the cursor as still to do.
func (c *Checkpoint) Reopen(id string) { c.open[id] = struct{}{} }

// Finish closes a row: its versions are stored or its failure is about to be saved.
func (c *Checkpoint) Finish(id string) { delete(c.open, id) }

// Position is what to save.
func (c *Checkpoint) Position() (cursor string, open []string) {
	return c.cursor, slices.Sorted(maps.Keys(c.open))
}

// Idle reports whether no row is open.
func (c *Checkpoint) Idle() bool { return len(c.open) == 0 }
