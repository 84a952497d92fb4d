package pipeline_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/pipeline"
)

// Whatever the order of completion and wherever a process dies, resuming does exactly the rows
// that were unfinished at the last save.
func TestCheckpointUnderAnyOrderOfCompletion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The ids are in no order that Go knows, like those of a collation.
		ids := rapid.SliceOfNDistinct(rapid.StringN(1, 4, -1), 0, 40, rapid.ID).Draw(t, "ids")
		checkpoint := pipeline.ResumeCheckpoint("", nil)
		var running, savedOpen []string
		var savedCursor string
		unfinished, savedUnfinished, next := slices.Clone(ids), slices.Clone(ids), 0
		t.Repeat(map[string]func(*rapid.T){
			"begin": func(t *rapid.T) {
				if next == len(ids) {
					t.Skip()
				}
				checkpoint.Begin(ids[next])
				running, next = append(running, ids[next]), next+1
			},
			"finish": func(t *rapid.T) {
				if len(running) == 0 {
					t.Skip()
				}
				id := rapid.SampledFrom(running).Draw(t, "id")
				checkpoint.Finish(id)
				is := func(other string) bool { return other == id }
				running, unfinished = slices.DeleteFunc(running, is), slices.DeleteFunc(unfinished, is)
			},
			"save": func(*rapid.T) {
				savedCursor, savedOpen = checkpoint.Position()
				savedUnfinished = slices.Clone(unfinished)
			},
			"die and resume": func(*rapid.T) {
				checkpoint = pipeline.ResumeCheckpoint(savedCursor, savedOpen)
				running, unfinished, next = slices.Clone(savedOpen), slices.Clone(savedUnfinished), slices.Index(ids, savedCursor)+1
			},
			"": func(t *rapid.T) {
				cursor, open := checkpoint.Position()
				left := slices.Concat(open, ids[slices.Index(ids, cursor)+1:])
				slices.Sort(left)
				if !slices.Equal(left, slices.Sorted(slices.Values(unfinished))) || checkpoint.Idle() != (len(running) == 0) {
					t.Fatalf("the position leaves %q to do, but %q are unfinished", left, unfinished)
				}
			},
		})
	})
}
