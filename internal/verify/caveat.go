package verify

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/report"
	"github.com/reprint/reprint/internal/runner"
)

// caveat says why the files at the versions' keys may be older ones. It is empty if the state vouches for them.
func caveat(ctx context.Context, c *catalog.Catalog, versions []job.Version, options Options) (string, error) {
	const unknown = "no run of this job is on record in its state"
	state, err := c.Databases().State(ctx, db.ReadOnly)
	if errors.Is(err, db.ErrNoState) {
		return unknown, nil
	}
	if err != nil {
		return "", err
	}
	digests, err := runner.Digests(ctx, c, state, versions, options.Log)
	if err != nil {
		return "", err
	}
	runs, err := state.Runs(ctx)
	if err != nil || len(runs) == 0 {
		return unknown, err
	}
	var edited []string
	for _, v := range versions {
		if !slices.ContainsFunc(runs, func(run db.Run) bool { return run.Versions[v.Name] == digests[v.Name] }) {
			edited = append(edited, v.Name)
		}
	}
	if len(edited) > 0 {
		return "no run has made " + strings.Join(edited, ", ") + " as the job now stands", nil
	}
	status, err := report.ReadStatus(ctx, state)
	if isWhole := options.Limit == 0 && options.IDs == (db.Span{}) && options.Shard.Count == 0 && len(options.Only) == 0; err != nil || !isWhole || status.State == report.Finished {
		return "", err
	}
	return "the job's state does not show a whole run as finished", nil
}
