// Package plan works out what a run would do, from a count of its rows and a sample
// that it really processes. It writes nothing to a store or a database.
package plan

import (
	"cmp"
	"context"
	"errors"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/internal/schedule"
)

// Bounds on how many originals are really processed.
const (
	DefaultSample = 20
	LargestSample = 1000
)

// fewestLookedUp is how many rows have their keys looked up, which costs little beside processing.
const fewestLookedUp = 200

// Options say which run to plan, and how closely. Log is required.
type Options struct {
	runner.Options
	// Sample is how many originals to process, from 1 to LargestSample.
	Sample int
	// Pictures keeps the images of the first samples, for a page.
	Pictures bool
}

// Plan is what a run would do.
type Plan struct {
	Job  string `json:"job,omitempty"`
	From string `json:"from"`
	To   string `json:"to"`
	// Narrowed is set where flags make it other than the plain run of the whole job.
	Narrowed bool `json:"narrowed"`
	// Follows says how the run would follow on from earlier ones.
	Follows string `json:"follows,omitempty"`
	// Rows is how many rows the run has still to go through, and RowsPassed how many lie behind its checkpoint.
	Rows       int64 `json:"rows"`
	RowsPassed int64 `json:"rows_passed"`
	// FailedBefore counts the job's recorded failures.
	FailedBefore []db.CauseCount `json:"failed_before"`
	// WritesBack is set where the run would also change the application's table.
	WritesBack bool `json:"writes_back"`

	// LookedUp counts the rows whose keys were looked up, and Processed the originals that were really made.
	LookedUp  int `json:"looked_up"`
	Processed int `json:"processed"`
	// Exact is set where every row was looked up and every original processed.
	Exact bool `json:"exact"`

	Originals Originals        `json:"originals"`
	Versions  []VersionSummary `json:"versions"`
	Estimate  Estimate         `json:"estimate"`
	Conflicts Conflicts        `json:"conflicts"`
	// Dropped are the settings that the objects being replaced would lose.
	Dropped []Dropped `json:"dropped_settings"`
	// Refusals are the errors with which a run would stop before it had made anything.
	Refusals []string `json:"refusals"`
	// Failures are the sampled originals that would fail.
	Failures []Problem `json:"sample_failures"`
	Samples  []*Sample `json:"samples"`
}

// Dropped is an upload setting, by its name in the job file, that the object at Key has.
type Dropped struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Key   string `json:"key"`
}

// Problem is an original that would fail.
type Problem struct {
	RowID    string `json:"id"`
	Original string `json:"original"`
	Cause    string `json:"cause"`
	Reason   string `json:"reason"`
}

// Failure is the problem as a run would record it.
func (p Problem) Failure() db.Failure {
	return db.Failure{RowID: p.RowID, Original: p.Original, Cause: p.Cause, Reason: p.Reason}
}

// planner is one plan in the making.
type planner struct {
	*runner.Outlook
	options Options
}

// Make plans the run that the options describe.
func Make(ctx context.Context, c *catalog.Catalog, options Options) (_ *Plan, err error) {
	outlook, err := runner.Look(ctx, c, options.Options, catalog.LogRows(options.Log, "checking keys for conflicts"))
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, outlook.Checker.Close()) }()
	p := planner{outlook, options}
	plan := &Plan{
		Job: c.Job.Name, From: c.Job.From.String(), To: c.Job.To.String(),
		Narrowed: p.Request.RunID != db.RunID{} || options.Restart, WritesBack: c.Job.WriteBack != nil,
		FailedBefore: []db.CauseCount{}, Dropped: []Dropped{}, Refusals: []string{}, Failures: []Problem{},
	}
	p.checkRights(ctx, plan)
	run, err := p.begin(ctx, plan)
	if err != nil {
		return nil, err
	}
	if plan.Conflicts, err = p.conflicts(ctx); err != nil {
		return nil, err
	}
	parts, err := p.draw(ctx, run, max(fewestLookedUp, options.Sample))
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		plan.Rows += part.count
		plan.LookedUp += len(part.rows)
	}
	samples, err := p.lookUp(ctx, parts)
	if err != nil {
		return nil, err
	}
	if err := p.checkSettings(ctx, plan, samples); err != nil {
		return nil, err
	}
	measured, err := p.try(ctx, samples)
	if err != nil {
		return nil, err
	}
	p.sum(plan, samples, measured)
	plan.Samples = worthShowing(samples, options.Sample)
	if options.Pictures {
		err = p.illustrate(ctx, plan.Pictured())
	}
	return plan, err
}

// checkRights finds no error of the plan's, whose user may be one who can only read.
func (p planner) checkRights(ctx context.Context, plan *Plan) {
	c := p.Catalog
	if j := c.Job; j.WriteBack != nil {
		if _, err := j.WriteBack.Prepare(ctx, c.Table, j.Rows.Files); err != nil {
			plan.Refusals = append(plan.Refusals, err.Error())
		}
	}
	postgres, err := c.Databases().StatePostgres(ctx)
	if postgres != nil {
		err = postgres.CheckStateAccess(ctx)
	}
	if err != nil {
		plan.Refusals = append(plan.Refusals, err.Error())
	}
}

// begin returns the run as it would stand when it started.
func (p planner) begin(ctx context.Context, plan *Plan) (db.Run, error) {
	var runs []db.Run
	if p.State != nil {
		causes, err := p.State.Causes(ctx, p.Request.Shard)
		if err == nil {
			runs, err = p.State.Runs(ctx)
		}
		if err != nil {
			return db.Run{}, err
		}
		plan.FailedBefore = append(plan.FailedBefore, causes...)
	}
	before, _ := schedule.Find(runs, p.Request.RunID)
	run, _ := schedule.Begin(runs, p.Request)
	plan.Follows, plan.RowsPassed = runner.Describe(before, run, p.Request), run.Passed()
	return run, nil
}

func (p planner) checkSettings(ctx context.Context, plan *Plan, samples []*Sample) error {
	var replaced []string
	for _, sample := range samples {
		for _, version := range sample.Versions {
			if version.Action == Replace {
				replaced = append(replaced, version.Key)
			}
		}
	}
	err := runner.CheckSettings(ctx, p.Catalog.To, replaced)
	refusal, refused := errors.AsType[*runner.SettingsError](err)
	if !refused {
		return err
	}
	plan.Refusals = append(plan.Refusals, refusal.Error())
	for _, setting := range refusal.Dropped {
		plan.Dropped = append(plan.Dropped, Dropped(setting))
	}
	return nil
}
