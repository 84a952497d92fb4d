package shard

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestOneMoreShardTakesRowsAndMovesNoOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id, count := rapid.String().Draw(t, "id"), rapid.IntRange(1, 200).Draw(t, "count")
		before, after := Of(id, count), Of(id, count+1)
		if before < 1 || before > count || (after != before && after != count+1) {
			t.Fatalf("shard %d of %d, then %d", before, count, after)
		}
	})
}

func TestShardsAreEven(t *testing.T) {
	const rows, count = 60_000, 6
	var sizes [count + 1]int
	for id := range rows {
		sizes[Of(strconv.Itoa(id), count)]++
	}
	if least, most := slices.Min(sizes[1:]), slices.Max(sizes[1:]); least < 9700 || most > 10300 {
		t.Errorf("the shards hold %v rows", sizes[1:])
	}
}

// Stored checkpoints rest on these.
func TestAssignmentsNeverChange(t *testing.T) {
	var got []int
	for _, id := range []string{"1", "2", "3", "2700000", "uploads/é.jpg", ""} {
		got = append(got, Of(id, 5), Of(id, 1000))
	}
	if want := []int{4, 775, 5, 391, 2, 817, 3, 107, 4, 575, 2, 887}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2/5", " 1 / 1", "0/5", "6/5", "2", "-1/-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(s.String()); err != nil || again != s || s.Index < 1 || s.Index > s.Count {
			t.Errorf("%q gave %v", text, s)
		}
	})
}
