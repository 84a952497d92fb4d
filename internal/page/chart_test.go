package page

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/db"
)

func TestAChartHoldsAllTheWorkInFewBars(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var activity []db.Activity
		var want, got db.Counts
		at := time.Unix(1_700_000_000, 0)
		for range rapid.IntRange(1, 60).Draw(t, "stretches") {
			counts := db.Counts{Done: rapid.Int64Range(0, 50_000).Draw(t, "done"), Failed: rapid.Int64Range(0, 9).Draw(t, "failed")}
			for range rapid.IntRange(1, 200).Draw(t, "periods") {
				activity, at = append(activity, db.Activity{Period: at, Counts: counts}), at.Add(db.ActivityPeriod)
				want.Add(counts)
			}
			at = at.Add(db.ActivityPeriod * time.Duration(rapid.IntRange(0, 9000).Draw(t, "silence")))
		}
		c := draw(activity)
		for _, b := range c.Bars {
			if got.Add(b.Counts); b.Pause == 0 && c.Height(b, b.Done+b.Failed) > 100.001 {
				t.Fatalf("%+v is above the top, %g", b, c.Top)
			}
		}
		if got != want || len(c.Bars) > mostBars+2*mostPauses+1 {
			t.Fatalf("%d bars hold %+v, want %+v", len(c.Bars), got, want)
		}
	})
}

func TestAShortSilenceIsDrawnAndALongOneMarked(t *testing.T) {
	at := func(seconds int64) db.Activity {
		return db.Activity{Period: time.Unix(seconds, 0), Done: 50}
	}
	bars := draw([]db.Activity{at(0), at(20), at(3630)}).Bars
	if len(bars) != 5 || bars[0].Rate(bars[0].Done) != 5 || bars[1].Done != 0 || bars[1].Pause != 0 || bars[3].Pause != time.Hour {
		t.Errorf("drew %+v", bars)
	}
}
