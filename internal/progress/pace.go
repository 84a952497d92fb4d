package progress

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/pipeline"
)

// paceWindow is how far back the rate looks.
const paceWindow = 30 * time.Second

// reading is a snapshot with what follows from the ones before it.
type reading struct {
	runner.Snapshot
	at time.Time
	// rate is in rows a second, and left is zero while it is unknown.
	rate float64
	left time.Duration
}

// pace turns snapshots into readings.
type pace struct{ recent []reading }

func (p *pace) read(now runner.Snapshot, at time.Time) reading {
	r := reading{Snapshot: now, at: at}
	if !now.Working {
		return r
	}
	p.recent = slices.DeleteFunc(append(p.recent, r), func(old reading) bool { return at.Sub(old.at) > paceWindow })
	if first := p.recent[0]; now.Passed > first.Passed {
		r.rate = float64(now.Passed-first.Passed) / at.Sub(first.at).Seconds()
	}
	if r.Total >= 0 {
		r.Total = max(r.Total, r.Passed) // Rows may have been added since the count.
	}
	if r.rate > 0 && r.Total > r.Passed {
		r.left = max(time.Second, time.Duration(float64(r.Total-r.Passed)/r.rate)*time.Second)
	}
	return r
}

// slowest names the stage whose workers are the busiest.
func (r reading) slowest() string {
	return slices.MaxFunc(r.Stages, func(a, b pipeline.StageStats) int { return cmp.Compare(a.Load, b.Load) }).Name
}
