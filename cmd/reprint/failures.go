package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/report"
)

// How many failures of a cause are shown among other causes, and alone.
const (
	examplesAmongCauses = 10
	examplesOfOneCause  = 1000
)

func (a *app) failuresCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "failures [JOB.yaml]",
		Short:   "List the images that failed, and why",
		Example: "  reprint failures job.yaml\n  reprint failures job.yaml --cause missing --csv > missing.csv",
	}
	flags := addJobFlags(command)
	cause := command.Flags().String("cause", "", "list only the failures with this `CAUSE`")
	asCSV := command.Flags().Bool("csv", false, "print every failure as CSV that is safe to open in a spreadsheet")
	asJSON := command.Flags().Bool("json", false, "print every failure as JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		if *asCSV && *asJSON {
			return job.Mistake("--csv", "it cannot go with --json; choose one")
		}
		j, err := flags.load(args)
		if err != nil {
			return err
		}
		ctx := command.Context()
		return a.withState(ctx, j, func(state *db.State) error {
			switch {
			case *asCSV:
				return report.FailuresCSV(a.stdout, report.Failures(ctx, state, *cause))
			case *asJSON:
				return report.FailuresJSON(a.stdout, report.Failures(ctx, state, *cause))
			case state == nil:
				_, err := fmt.Fprintln(a.stdout, "No failures: this job has not run yet.")
				return err
			}
			return a.printCauses(ctx, state, *cause, flags)
		})
	}
	return command
}

func (a *app) printCauses(ctx context.Context, state *db.State, only string, flags *jobFlags) error {
	causes, err := state.Causes(ctx, 0)
	if err != nil {
		return err
	}
	if len(causes) == 0 {
		_, err := fmt.Fprintln(a.stdout, "No failures.")
		return err
	}
	most := examplesAmongCauses
	if only != "" {
		i := slices.IndexFunc(causes, func(c db.CauseCount) bool { return c.Cause == only })
		if i < 0 {
			_, err := fmt.Fprintf(a.stdout, "No failure has the cause %q. There are %s.\n", only, report.Causes(causes))
			return err
		}
		causes, most = causes[i:i+1], examplesOfOneCause
	}
	if err := report.FailuresByCause(ctx, a.stdout, state, causes, most); err != nil {
		return err
	}
	a.display.Say("Add --csv or --json for the whole list. To try them again:  " + flags.command("retry"))
	return nil
}
