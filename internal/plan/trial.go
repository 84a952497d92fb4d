package plan

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/reprint/reprint/internal/peek"
	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/pipeline"
)

// measurement is how long the sample took.
type measurement struct {
	images int
	// Download and process add up all workers, and wall is the time on the clock.
	download, process, wall time.Duration
	config                  pipeline.Config
}

// try makes the versions of some samples and throws them away.
func (p planner) try(ctx context.Context, samples []*Sample) (measurement, error) {
	config := p.Pipeline(pipeline.Discard{})
	// More workers than CPUs would only count their waiting as work.
	config.Process = min(cmp.Or(config.Process, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	absent := where(samples, func(s *Sample) bool { return s.hasWork() && s.Original == nil })
	chosen := spread(where(samples, func(s *Sample) bool { return s.hasWork() && s.Original != nil }), p.options.Sample)

	// Off the clock: asking for the absent ones tells why they are, and one image loads the codecs.
	untimed := tasks(absent)
	if len(chosen) > 0 {
		untimed = append(untimed, runner.Task(chosen[0].wanted, nil))
	}
	if err := pipeline.New(config).Run(ctx, pipeline.Tasks(untimed)); err != nil {
		return measurement{}, err
	}
	timed, started := pipeline.New(config), time.Now()
	err := timed.Run(ctx, pipeline.Tasks(tasks(chosen)))
	stages := timed.Stats()
	return measurement{images: len(chosen), download: stages[0].Busy, process: stages[1].Busy, wall: time.Since(started), config: config}, err
}

func tasks(samples []*Sample) []pipeline.Task {
	all := make([]pipeline.Task, len(samples))
	for i, sample := range samples {
		all[i] = runner.Task(sample.wanted, sample.record)
	}
	return all
}

func (s *Sample) record(result pipeline.Result) {
	if s.tried = true; result.Failure != nil {
		s.fail(result.Failure)
		return
	}
	for i, version := range s.toMake() {
		made := result.Outputs[i]
		version.New = &File{Bytes: int64(len(made.Data)), Image: &peek.Image{Format: made.Format, Width: made.Width, Height: made.Height}}
	}
}
