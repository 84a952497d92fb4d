package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/page"
	"github.com/reprint/reprint/internal/plan"
)

func (a *app) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan [JOB.yaml]",
		Short: "Show what a run would do, and change nothing",
		Long: `Count the rows, look up a sample of their keys and really process some, to show what run
would create and replace, what would fail, and what it would take. Nothing is stored.`,
		Example: "  reprint plan job.yaml --html plan.html\n  reprint plan job.yaml --only thumb --missing --json",
	}
	var options plan.Options
	var html string
	flags := addJobFlags(command).addTuning()
	addNarrowing(command.Flags(), &options.Narrowing)
	command.Flags().BoolVar(&options.Missing, "missing", false, "plan a run with --missing")
	command.Flags().BoolVar(&options.Restart, "restart", false, "plan a run with --restart")
	command.Flags().IntVar(&options.Sample, "sample", plan.DefaultSample, "process `N` originals for the estimates")
	addHTML(command.Flags(), &html, "also write a page to `FILE`, with the samples' old and new versions side by side")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		if options.Sample < 1 || options.Sample > plan.LargestSample {
			return job.Mistake("--sample", "give a number from 1 to %d", plan.LargestSample)
		}
		j, err := flags.load(args)
		if err != nil {
			return err
		}
		options.Log, options.Pictures = a.display.Log, html != ""
		p, err := a.plan(command.Context(), j, options)
		if err != nil {
			return err
		}
		if err := show(a, p, *asJSON); err != nil {
			return err
		}
		if err := a.writePage(html, j, func(w io.Writer, heading page.Heading) error { return page.Plan(w, heading, p) }); err != nil {
			return err
		}
		a.display.Say("Nothing was changed." + afterPlan(p, flags))
		return nil
	}
	return command
}

func (a *app) plan(ctx context.Context, j *job.Job, options plan.Options) (_ *plan.Plan, err error) {
	c, err := catalog.Open(ctx, j, catalog.Options{Log: a.display.Log})
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, c.Close()) }()
	return plan.Make(ctx, c, options)
}

func afterPlan(p *plan.Plan, flags *jobFlags) string {
	const trial = 20
	switch {
	case len(p.Refusals) > 0 || p.Originals.Make == 0:
		return ""
	case p.Narrowed:
		return " To do it, add the same narrowing flags to:  " + flags.command("run")
	case p.Rows > trial && p.Follows == "":
		return fmt.Sprintf(" To try a few:  %s --limit %d", flags.command("run"), trial)
	}
	return " To do it:  " + flags.command("run")
}

// show prints a result for a person, or as JSON.
func show(a *app, result fmt.Stringer, asJSON bool) error {
	if asJSON {
		return printJSON(a, result)
	}
	_, err := fmt.Fprint(a.stdout, result)
	return err
}
