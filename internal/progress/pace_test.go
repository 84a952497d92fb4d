package progress

import (
	"testing"
	"time"

	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/pipeline"
)

func TestTheRateIsThatOfTheLastHalfMinute(t *testing.T) {
	var p pace
	var r reading
	// A resumed run, at 100 rows a second for a minute and then at 10.
	now := runner.Snapshot{
		Working: true, Passed: 50_000, Total: 60_000, Failed: 1200,
		Stages: []pipeline.StageStats{{Name: "download", Load: 0.2}, {Name: "process", Load: 0.9}, {Name: "upload", Load: 0.4}},
	}
	for second := range 100 {
		if now.Passed += 10; second < 60 {
			now.Passed += 90
		}
		r = p.read(now, time.Unix(int64(second), 0))
	}
	if got, want := r.position()+" "+r.outlook(), "56,400/60,000 10.0/s  6m0s left  1,200 failed  slowest: process"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
