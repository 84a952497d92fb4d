package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/report"
	"github.com/reprint/reprint/internal/verify"
)

// listedProblems bounds the list in verify's JSON. Its text has them all.
const listedProblems = 1000

func (a *app) verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "verify [JOB.yaml]",
		Short:   "Check that every version exists",
		Long:    "Check that every version exists, and print a line for each problem. It writes nothing, and exits with 3 if it finds any.",
		Example: "  reprint verify job.yaml\n  reprint verify job.yaml --deep --limit 1000",
	}
	var options verify.Options
	flags := addJobFlags(command).addTuning()
	addNarrowing(command.Flags(), &options.Narrowing)
	command.Flags().BoolVar(&options.Deep, "deep", false, "also decode each version and check its size, which downloads it and its original")
	asJSON := command.Flags().Bool("json", false, "print the counts and the first problems as JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		j, err := flags.load(args)
		if err != nil {
			return err
		}
		result, err := a.verify(command.Context(), j, options, *asJSON)
		if err != nil {
			return err
		}
		a.display.Say(verdict(result, options.Deep, flags))
		if result.Problems > 0 {
			return errFailures
		}
		return nil
	}
	return command
}

func (a *app) verify(ctx context.Context, j *job.Job, options verify.Options, asJSON bool) (result verify.Result, err error) {
	c, err := catalog.Open(ctx, j, catalog.Options{Log: a.display.Log})
	if err != nil {
		return result, err
	}
	defer func() { err = cmp.Or(err, c.Close()) }()
	listed := []verify.Problem{}
	options.Found = func(p verify.Problem) {
		if !asJSON {
			_, _ = fmt.Fprintf(a.stdout, "%s: %s\n", p.Cause, report.Line(db.Failure{RowID: p.RowID, Original: p.Key, Reason: p.Reason}))
		} else if len(listed) < listedProblems {
			listed = append(listed, p)
		}
	}
	options.Log = a.display.Log
	if result, err = verify.Run(ctx, c, options); err != nil || !asJSON {
		return result, err
	}
	return result, printJSON(a, struct {
		verify.Result
		First []verify.Problem `json:"first_problems"`
	}{result, listed})
}

func verdict(result verify.Result, deep bool, flags *jobFlags) string {
	if result.Originals == 0 {
		return "There was nothing to check. If you expected images, check from, the job's rows and any --ids."
	}
	text := fmt.Sprintf("Checked %s versions of %s originals: ", humanize.Comma(result.Versions), humanize.Comma(result.Originals))
	if result.Problems == 0 {
		text += "all are in place."
	} else {
		text += fmt.Sprintf("%s wrong or missing.\n  Make what is missing:  %s\n  Remake a wrong one:    add --restart --ids ID\n  See recorded causes:   %s\n"+
			"A row whose original is lost or damaged stays a problem until it is mended, or its file name is blanked.",
			humanize.Comma(result.Problems), flags.command("run"), flags.command("failures"))
	}
	if result.Caveat != "" && !deep {
		text += "\nThey may be older files at the same keys, since " + result.Caveat + ". --deep checks their sizes."
	}
	if result.Stale > 0 {
		text += fmt.Sprintf("\nVersions older than their original, which the next run remakes: %s.", humanize.Comma(result.Stale))
	}
	return text
}
