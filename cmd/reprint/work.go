package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/metrics"
	"github.com/reprint/reprint/internal/report"
	"github.com/reprint/reprint/internal/runner"
)

// work is what run, retry and worker share: everything around the making of versions.
type work struct {
	*app
	do       func(context.Context, *job.Job, runner.Options) (runner.Summary, error)
	job      *jobFlags
	options  runner.Options
	isWorker bool
	json     bool
	metrics  string
}

// outcome is what --json prints. Its counts are the originals of this invocation.
type outcome struct {
	db.Counts
	Finished bool    `json:"finished"`
	Seconds  float64 `json:"seconds"`
}

// bind makes command do the work, and adds the shared flags.
func (w *work) bind(command *cobra.Command) *cobra.Command {
	w.job = addJobFlags(command).addTuning()
	flags := command.Flags()
	flags.BoolVar(&w.options.FailFast, "fail-fast", false, "stop at the first image that fails")
	flags.BoolVar(&w.options.KeepGoing, "keep-going", false, "go on even when most of the recent images fail")
	flags.BoolVar(&w.json, "json", false, "print the counts as JSON on standard output")
	flags.StringVar(&w.metrics, "metrics", "", "serve /metrics and /healthz at `ADDRESS`; a bare port binds to loopback")
	command.RunE = func(command *cobra.Command, args []string) error { return w.run(command.Context(), args) }
	return command
}

func (w *work) run(ctx context.Context, args []string) (err error) {
	j, err := w.job.load(args)
	if err != nil {
		return err
	}
	log, meter := w.display.Log, &runner.Meter{}
	w.options.Log, w.options.Meter = log, meter
	if w.metrics != "" {
		server, serveErr := metrics.Serve(ctx, w.metrics, meter.Snapshot)
		if serveErr != nil {
			return job.Mistake("--metrics", "%w", serveErr)
		}
		defer func() { err = cmp.Or(err, server.Close()) }()
		log.Info("serving metrics", "url", "http://"+server.Address+"/metrics")
	}
	if jpeg := imageops.CoreCodecs()[0]; jpeg.Slow {
		log.Warn("this build has no libjpeg-turbo and is several times slower; build it with cgo, or use a release")
	}
	defer context.AfterFunc(ctx, func() { log.Info("finishing the images under way; interrupt again to stop at once") })()

	started := time.Now()
	stopWatching := w.display.Watch(meter.Snapshot)
	summary, err := w.do(ctx, j, w.options)
	stopWatching()
	now, took := meter.Snapshot(), time.Since(started)
	if now.Working || err == nil {
		w.display.Say(w.closing(now, took, summary, err))
	}
	if w.json {
		err = cmp.Or(err, printJSON(w.app, outcome{Counts: now.Counts, Finished: err == nil, Seconds: math.Round(took.Seconds()*1000) / 1000}))
	}
	if err == nil && len(summary.Causes) > 0 {
		return errFailures
	}
	return err
}

// closing says what was done and what to do next.
func (w *work) closing(now runner.Snapshot, took time.Duration, summary runner.Summary, err error) string {
	counts := now.Counts
	figures := fmt.Sprintf("%s: %s", took.Round(10*time.Millisecond), report.Counts(counts))
	if counts.Done > 0 {
		figures += fmt.Sprintf(" (%.1f images a second)", float64(counts.Done)/took.Seconds())
	}
	narrowed := w.options.Limit > 0 || w.options.IDs != (db.Span{})
	resume := "the same command to resume."
	if w.options.Restart {
		resume = "the same command without --restart to resume."
	}
	switch {
	case errors.Is(err, runner.ErrInterrupted):
		return "Interrupted after " + figures + ".\nRun " + resume
	case err != nil:
		return "Stopped after " + figures + ".\nMend the cause below, and run " + resume
	case len(summary.Causes) > 0:
		return fmt.Sprintf("Finished in %s.\nThe job's failures: %s.\n  See why:    %s\n  Try again:  %s",
			figures, report.Causes(summary.Causes), w.job.command("failures"), w.job.command("retry"))
	case counts == db.Counts{} && w.options.Retry:
		return "There were no recorded failures to try again. To start, resume or catch up:  " + w.job.command("run")
	case now.Blank > 0 && counts == db.Counts{Skipped: now.Blank} && !w.options.Retry:
		return "Finished in " + figures + ".\nAll these rows have a blank file name. If you expected images, check that rows.file names the right column."
	case counts == db.Counts{} && !w.isWorker:
		return "Finished in " + figures + ".\nThere were no images to take. If you expected some, check from, the job's rows and any --ids."
	case narrowed && !w.options.Restart:
		return "Finished in " + figures + ".\nIf these versions look right, make the rest:  " + w.job.command("run")
	}
	return "Finished in " + figures + ".\nTo check that every version is in place:  " + w.job.command("verify")
}
