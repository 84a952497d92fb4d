package main

import (
	"github.com/spf13/cobra"

	"github.com/reprint/reprint/internal/runner"
)

func (a *app) runCommand() *cobra.Command {
	w := &work{app: a, do: runner.Run}
	command := w.bind(&cobra.Command{
		Use:   "run [JOB.yaml]",
		Short: "Start, resume or catch up a job",
		Long: `Make every version of every original. After a stop of any kind, the same command resumes.
Once the job has finished, it makes only what is missing, out of date, edited or failed.`,
		Example: `  reprint run job.yaml --limit 20     # a trial
  reprint run job.yaml
  reprint run --from photos --to out --size large=limit:1200x900 --size thumb=fill:200x150,format=webp`,
	})
	flags := command.Flags()
	addNarrowing(flags, &w.options.Narrowing)
	flags.BoolVar(&w.options.Missing, "missing", false, "make only the versions that do not exist")
	flags.BoolVar(&w.options.Restart, "restart", false, "drop the checkpoint and remake everything")
	return command
}
