package progress

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/reprint/reprint/internal/runner"
)

const (
	readEvery = 200 * time.Millisecond
	lineEvery = 5 * time.Second
	barWidth  = 30
)

// Watch shows a bar on a terminal, and elsewhere logs a line every few seconds, until stop is called.
func (d *Display) Watch(snapshot func() runner.Snapshot) (stop func()) {
	show, clean := d.lines(), func() {}
	if d.terminal {
		show, clean = d.bar()
	}
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		var p pace
		for ticks := time.Tick(readEvery); ; {
			select {
			case <-done:
				return
			case at := <-ticks:
				show(p.read(snapshot(), at))
			}
		}
	})
	return func() {
		close(done)
		watcher.Wait()
		clean()
	}
}

func (d *Display) lines() func(reading) {
	last := time.Now()
	return func(r reading) {
		if r.at.Sub(last) < lineEvery {
			return
		}
		if last = r.at; !r.Working {
			d.Log.Info("checking the job", "rows_read", r.Checked)
			return
		}
		figures := []slog.Attr{slog.Int64("rows", r.Passed)}
		if r.Total >= 0 {
			figures = append(figures, slog.Int64("total", r.Total))
		}
		figures = append(figures, slog.Float64("per_second", math.Round(r.rate*10)/10))
		if r.left > 0 {
			figures = append(figures, slog.String("left", r.left.String()))
		}
		figures = append(figures, slog.Int64("done", r.Done), slog.Int64("failed", r.Failed), slog.Int64("skipped", r.Skipped), slog.String("slowest", r.slowest()))
		d.Log.LogAttrs(context.Background(), slog.LevelInfo, "progress", figures...)
	}
}

func (d *Display) bar() (show func(reading), clean func()) {
	var latest atomic.Pointer[reading]
	latest.Store(&reading{})
	screen := mpb.New(mpb.WithOutput(d.out))
	bar := screen.New(0, mpb.BarStyle().Lbound("").Filler("█").Tip("█").Padding("░").Rbound(""), mpb.BarWidth(barWidth),
		mpb.PrependDecorators(decor.Any(func(decor.Statistics) string { return latest.Load().position() })),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return latest.Load().outlook() })))
	d.writeTo(screen)
	show = func(r reading) {
		latest.Store(&r)
		if r.Working && r.Total > 0 {
			bar.SetTotal(r.Total, false)
			bar.SetCurrent(r.Passed)
		}
	}
	return show, func() {
		d.writeTo(d.out)
		bar.Abort(true)
		screen.Wait()
	}
}

func (r *reading) position() string {
	switch {
	case !r.Working && r.Checked > 0:
		return fmt.Sprintf("checking keys for conflicts: %s rows", humanize.Comma(r.Checked))
	case !r.Working:
		return "checking the job"
	case r.Total < 0:
		return humanize.Comma(r.Passed) + "/counting"
	}
	return humanize.Comma(r.Passed) + "/" + humanize.Comma(r.Total)
}

func (r *reading) outlook() string {
	if !r.Working {
		return ""
	}
	left := "?"
	if r.left > 0 {
		left = r.left.String()
	}
	return fmt.Sprintf("%.1f/s  %s left  %s failed  slowest: %s", r.rate, left, humanize.Comma(r.Failed), r.slowest())
}
