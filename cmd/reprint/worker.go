package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/internal/cluster"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/runner"
)

func (a *app) workerCommand() *cobra.Command {
	w := &work{app: a, isWorker: true}
	command := w.bind(&cobra.Command{
		Use:   "worker [JOB.yaml]",
		Short: "Work on an enqueued job until all of it is done",
		Long: `Take ranges of an enqueued job until the whole run is complete, and exit as run would.
Workers may join, leave or die at any time.`,
		Example: "  reprint worker job.yaml --metrics 9090 --log-format json",
	})
	takeover := command.Flags().Duration("takeover-after", cluster.DefaultTakeover, "take the ranges of a worker that has been silent for this `TIME`")
	w.do = func(ctx context.Context, j *job.Job, options runner.Options) (runner.Summary, error) {
		if *takeover < cluster.LeastTakeover {
			return runner.Summary{}, job.Mistake("--takeover-after", "workers report once a second, so give at least %s", cluster.LeastTakeover)
		}
		return cluster.Work(ctx, j, options, *takeover)
	}
	return command
}
