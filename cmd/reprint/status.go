package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/page"
	"github.com/reprint/reprint/internal/report"
)

func (a *app) statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "status [JOB.yaml]",
		Short:   "Show how far a job has come, also while it runs",
		Example: "  reprint status job.yaml --html status.html\n  reprint status --from photos --to out --json",
	}
	flags := addJobFlags(command)
	var html string
	addHTML(command.Flags(), &html, "also write a page to `FILE`: the rate over time, time by stage and failures by cause")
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
			if err := show(a, status, *asJSON); err != nil {
				return err
			}
			return a.writePage(html, j, func(w io.Writer, heading page.Heading) error {
				return page.Status(command.Context(), w, heading, status, state)
			})
		})
	}
	return command
}
