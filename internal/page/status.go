package page

import (
	"context"
	"io"
	"time"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/report"
)

const examplesOfACause = 20

// statusView is a status with what the page draws from it.
type statusView struct {
	*report.Status
	// Percent is negative while the total is unknown.
	Percent float64
	Left    time.Duration
	Sum     db.Activity
	Chart   *chart
	Stages  []stage
	Causes  []cause
}

// stage is the time that one stage's workers spent.
type stage struct {
	Name           string
	Total, PerItem time.Duration
	Percent        float64
}

type cause struct {
	db.CauseCount
	Percent  float64
	Examples []db.Failure
	More     int64
}

// Status writes a job's status. state is nil where nothing has run.
func Status(ctx context.Context, w io.Writer, heading Heading, status *report.Status, state *db.State) error {
	view := statusView{Status: status, Percent: -1, Left: time.Duration(status.SecondsLeft) * time.Second, Chart: draw(status.Activity)}
	if status.Total > 0 {
		view.Percent = percent(status.Rows, max(status.Rows, status.Total))
	}
	for _, period := range status.Activity {
		add(&view.Sum, period)
	}
	view.Stages = stages(view.Sum)
	for _, count := range status.Failures {
		examples, err := state.Failures(ctx, count.Cause, db.Failure{}, examplesOfACause)
		if err != nil {
			return err
		}
		view.Causes = append(view.Causes, cause{count, percent(count.Count, status.Failures[0].Count), examples, max(0, count.Count-int64(len(examples)))})
	}
	return write(w, "status", heading, view)
}

func add(sum *db.Activity, period db.Activity) {
	sum.Add(period.Counts)
	sum.BytesIn, sum.BytesOut = sum.BytesIn+period.BytesIn, sum.BytesOut+period.BytesOut
	sum.Download, sum.Process, sum.Upload = sum.Download+period.Download, sum.Process+period.Process, sum.Upload+period.Upload
}

func stages(sum db.Activity) []stage {
	longest, images := max(sum.Download, sum.Process, sum.Upload), sum.Done+sum.Failed
	if longest == 0 || images == 0 {
		return nil
	}
	all := []stage{{Name: "Download", Total: sum.Download}, {Name: "Process", Total: sum.Process}, {Name: "Upload", Total: sum.Upload}}
	for i, s := range all {
		all[i].PerItem, all[i].Percent = s.Total/time.Duration(images), percent(s.Total, longest)
	}
	return all
}

func percent[N ~int64](part, whole N) float64 { return 100 * float64(part) / float64(whole) }
