package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/report"
)

func (a *app) statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "status [JOB.yaml]",
		Short:   "Show how far a job has come, also while it runs",
		Example: "  reprint status job.yaml\n  reprint status --from photos --to out --json",
	}
	flags := addJobFlags(command)
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		j, err := flags.load(args)
		if err != nil {
			return err
		}
		return a.withState(command.Context(), j, func(state *db.State) error {
			status, err := report.ReadStatus(command.Context(), state)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(a, status)
			}
			_, err = fmt.Fprint(a.stdout, status)
			return err
		})
	}
	return command
}
