package page

import (
	"math"
	"slices"
	"time"

	"github.com/reprint/reprint/db"
)

const (
	// A chart has room for fewestSlots bars or more, and joins periods so as to have about mostBars.
	fewestSlots = 24
	mostBars    = 120
	// A pause of longPause or more is marked instead of drawn, so that a night off does not squeeze the work.
	longPause = 2 * time.Minute
	// mostPauses are marked, so that a job that is run every few minutes still fits the page.
	mostPauses = 40
)

// chart is the rate over time. Lengths are in percent of its height.
type chart struct {
	Bars []bar
	// Spare slots follow the bars, to keep a few from growing wide.
	Spare int
	// Top is the rate at the upper edge, and Step the time that a bar stands for.
	Top         float64
	Step        time.Duration
	First, Last time.Time
	HasPauses   bool
}

// Middle is the rate halfway up.
func (c *chart) Middle() float64 { return c.Top / 2 }

// bar is some periods of work, or else a pause.
type bar struct {
	db.Counts
	Start   time.Time
	Pause   time.Duration
	periods int
}

// Rate is a count as images a second.
func (b bar) Rate(count int64) float64 {
	return float64(count) / (float64(b.periods) * db.ActivityPeriod.Seconds())
}

// Height is how tall a count of a bar is drawn.
func (c *chart) Height(b bar, count int64) float64 { return 100 * b.Rate(count) / c.Top }

// draw returns nil where there is no activity.
func draw(activity []db.Activity) *chart {
	if len(activity) == 0 {
		return nil
	}
	periods := withPauses(activity)
	perBar := (len(periods) + mostBars - 1) / mostBars
	c := &chart{Step: time.Duration(perBar) * db.ActivityPeriod, First: activity[0].Period, Last: activity[len(activity)-1].Period.Add(db.ActivityPeriod)}
	for _, period := range periods {
		if last := len(c.Bars) - 1; last >= 0 && period.Pause == 0 && c.Bars[last].Pause == 0 && c.Bars[last].periods < perBar {
			c.Bars[last].Add(period.Counts)
			c.Bars[last].periods++
			continue
		}
		c.Bars, c.HasPauses = append(c.Bars, period), c.HasPauses || period.Pause > 0
	}
	for _, b := range c.Bars {
		if b.Pause == 0 {
			c.Top = max(c.Top, b.Rate(b.Done+b.Failed+b.Skipped))
		}
	}
	c.Top, c.Spare = roundUp(c.Top), max(0, fewestSlots-len(c.Bars))
	return c
}

// withPauses gives a bar for each period: empty ones for a short silence, and one mark for each of the longest.
func withPauses(activity []db.Activity) []bar {
	silences := make([]time.Duration, len(activity))
	for i := 1; i < len(activity); i++ {
		silences[i] = activity[i].Period.Sub(activity[i-1].Period) - db.ActivityPeriod
	}
	longest := slices.Sorted(slices.Values(silences))
	marked := longPause
	if len(longest) > mostPauses {
		marked = max(marked, longest[len(longest)-1-mostPauses]+1)
	}
	var bars []bar
	for i, a := range activity {
		start := a.Period.Add(-silences[i])
		switch {
		case silences[i] >= marked:
			bars = append(bars, bar{Start: start, Pause: silences[i]})
		case silences[i] < longPause:
			for ; start.Before(a.Period); start = start.Add(db.ActivityPeriod) {
				bars = append(bars, bar{Start: start, periods: 1})
			}
		}
		bars = append(bars, bar{Counts: a.Counts, Start: a.Period, periods: 1})
	}
	return bars
}

// roundUp returns a round number at or above a rate, whose half is round too.
func roundUp(rate float64) float64 {
	rate = max(rate, 1)
	unit := math.Pow10(int(math.Log10(rate)))
	steps := []float64{1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10}
	step, _ := slices.BinarySearch(steps, rate/unit)
	return unit * steps[min(step, len(steps)-1)]
}
