package main

import (
	"github.com/spf13/cobra"

	"github.com/reprint/reprint/internal/runner"
)

func (a *app) retryCommand() *cobra.Command {
	w := &work{app: a, do: runner.Run, options: runner.Options{Retry: true}}
	command := w.bind(&cobra.Command{
		Use:     "retry [JOB.yaml]",
		Short:   "Try the failed images again, and no others",
		Example: "  reprint retry job.yaml",
	})
	addShard(command.Flags(), &w.options.Narrowing)
	return command
}
