package plan

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/db"
)

func TestEachPartGetsItsShareOfTheSample(t *testing.T) {
	const size = 200
	rapid.Check(t, func(t *rapid.T) {
		var parts []part
		var total, drawn int64
		for _, count := range rapid.SliceOfN(rapid.Int64Range(0, 3_000_000), 1, 300).Draw(t, "counts") {
			parts, total = append(parts, part{count: count, rows: make([]db.Row, min(count, size))}), total+count
		}
		apportion(parts, size)
		for _, part := range parts {
			drawn += int64(len(part.rows))
			if share := float64(part.count*min(size, total)) / float64(max(1, total)); math.Abs(float64(len(part.rows))-share) >= 1 {
				t.Fatalf("%d rows of %d got %d samples, want about %g", part.count, total, len(part.rows), share)
			}
		}
		if drawn != min(size, total) {
			t.Fatalf("drew %d of %d rows", drawn, total)
		}
	})
}
