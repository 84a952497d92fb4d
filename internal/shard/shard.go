// Package shard shares rows among machines that have no database in common.
package shard

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"strings"
)

const mostShards = 10_000

// Shard is one of Count parts of a job, counted from 1. The zero Shard is the whole job.
type Shard struct{ Index, Count int }

// Parse reads "2/5".
func Parse(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	var s Shard
	var indexErr, countErr error
	s.Index, indexErr = strconv.Atoi(strings.TrimSpace(index))
	s.Count, countErr = strconv.Atoi(strings.TrimSpace(count))
	if errors.Join(indexErr, countErr) != nil || s.Index < 1 || s.Index > s.Count || s.Count > mostShards {
		return Shard{}, fmt.Errorf("%q is not a shard; write 2/5 for the second of five, counting from 1 (add 1 to an index that starts at 0), with at most %d shards", text, mostShards)
	}
	return s, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Has reports whether the row with this id is the shard's.
func (s Shard) Has(id string) bool { return s.Count == 0 || Of(id, s.Count) == s.Index }

// Of returns the shard of an id, by the jump consistent hash of Lamping and
// Veach: one more shard takes rows from the others, and moves none between
// them. Checkpoints rest on its results, so they must never change.
func Of(id string, count int) int {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // A hash never fails.
	var draws rand.PCG
	draws.Seed(hash.Sum64(), hash.Sum64())
	shard := 1
	for {
		const bits = 53
		uniform := float64(draws.Uint64()>>(64-bits)+1) / (1 << bits)
		next := float64(shard) / uniform
		if next >= float64(count) {
			return shard
		}
		shard = int(next) + 1
	}
}
