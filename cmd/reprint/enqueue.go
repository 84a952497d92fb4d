package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reprint/reprint/internal/cluster"
	"github.com/reprint/reprint/internal/runner"
)

func (a *app) enqueueCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "enqueue [JOB.yaml]",
		Short: "Check a job and queue it for workers on many machines",
		Long: `Check a job as run does, cut its rows into ranges, and queue them in the state's Postgres.
Running it again adds nothing. Once the job has finished, it queues a catch-up.`,
		Example: "  reprint enqueue job.yaml\n  reprint worker job.yaml      # on each machine",
	}
	options := runner.Options{Meter: &runner.Meter{}}
	flags := addJobFlags(command)
	command.Flags().BoolVar(&options.Restart, "restart", false, "drop the checkpoint and remake everything")
	size := command.Flags().Uint32("range-size", 0, "`ROWS` in each range (default: fitted to the job)")
	asJSON := command.Flags().Bool("json", false, "print the counts as JSON on standard output")
	command.RunE = func(command *cobra.Command, args []string) error {
		j, err := flags.load(args)
		if err != nil {
			return err
		}
		options.Log = a.display.Log
		stopWatching := a.display.Watch(options.Meter.Snapshot)
		queued, err := cluster.Enqueue(command.Context(), j, options, int64(*size))
		stopWatching()
		if err != nil {
			return err
		}
		news := fmt.Sprintf("Queued %s ranges", humanize.Comma(int64(queued.Added)))
		if queued.Added == 0 {
			news = "Nothing added, since it is already queued"
		}
		a.display.Say(fmt.Sprintf("%s; the run has %s rows.\n  On each machine:  %s\n  To watch:         %s",
			news, humanize.Comma(queued.Rows), flags.command("worker"), flags.command("status")))
		if *asJSON {
			return printJSON(a, queued)
		}
		return nil
	}
	return command
}
