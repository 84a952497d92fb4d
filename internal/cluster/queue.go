// Package cluster shares a job's ranges among machines through River.
//
// River only hands out the numbers of ranges. What is done, and who may do the
// rest, is in the run's state, so a River job that is lost or repeated costs nothing.
package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/runner"
)

const (
	schema      = "reprint"
	insertBatch = 1000
)

// rangeArgs are all that a River job holds. Job is the digest that names the state.
type rangeArgs struct {
	Job   string `json:"job"`
	Range int64  `json:"range"`
}

func (rangeArgs) Kind() string { return "reprint_range" }

// queue is one job's two River queues. Ranges that were taken from a worker go
// to the second, so that they need not wait for a free place in the first.
type queue struct {
	postgres       *db.Postgres
	job            string
	fresh, resumed string
}

// openQueue also creates or upgrades River's tables.
func openQueue(ctx context.Context, s *runner.Session) (*queue, error) {
	postgres, err := s.Catalog.Databases().StatePostgres(ctx)
	if err != nil {
		return nil, err
	}
	key := s.Catalog.Job.Key()
	q := &queue{postgres: postgres, job: key, fresh: "reprint_" + key, resumed: "reprint_" + key + "_resumed"}
	migrator, err := rivermigrate.New(riverpgxv5.New(postgres.Pool()), &rivermigrate.Config{Schema: schema, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	err = postgres.Persist(ctx, func(ctx context.Context) error {
		return postgres.Migrating(ctx, func() error {
			_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
			return err
		})
	})
	if err != nil {
		return nil, fmt.Errorf("create the queue's tables in %s: %w", postgres, err)
	}
	return q, nil
}

func (q *queue) client(config river.Config) (*river.Client[pgx.Tx], error) {
	// River's errors are those of an outage, which the session reports once.
	config.Schema, config.Logger = schema, slog.New(slog.DiscardHandler)
	return river.NewClient(riverpgxv5.New(q.postgres.Pool()), &config)
}

// insert makes sure that each unfinished range has a job, and counts those that had none.
func (q *queue) insert(ctx context.Context, run db.Run) (added int, err error) {
	client, err := q.client(river.Config{PollOnly: true})
	if err != nil {
		return 0, err
	}
	// A completed job must not count, or the next pass could not use its number again.
	options := &river.InsertOpts{Queue: q.fresh, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
	var jobs []river.InsertManyParams
	for _, r := range run.Ranges {
		if !r.Finished {
			jobs = append(jobs, river.InsertManyParams{Args: rangeArgs{Job: q.job, Range: r.Number}, InsertOpts: options})
		}
	}
	for batch := range slices.Chunk(jobs, insertBatch) {
		err := q.postgres.Persist(ctx, func(ctx context.Context) error {
			results, err := client.InsertMany(ctx, batch)
			for _, result := range results {
				if !result.UniqueSkippedAsDuplicate {
					added++
				}
			}
			return err
		})
		if err != nil {
			return added, fmt.Errorf("enqueue ranges: %w", err)
		}
	}
	return added, nil
}

// holdsAny reports whether any job is waiting or running.
func (q *queue) holdsAny(ctx context.Context) (holds bool, err error) {
	err = q.postgres.Persist(ctx, func(ctx context.Context) error {
		const query = "SELECT EXISTS (SELECT FROM reprint.river_job WHERE queue IN ($1, $2) AND state IN ('available', 'running'))"
		return q.postgres.Pool().QueryRow(ctx, query, q.fresh, q.resumed).Scan(&holds)
	})
	return holds, err
}

// clear deletes the jobs of earlier passes. No worker may be running.
func (q *queue) clear(ctx context.Context) error {
	return q.exec(ctx, "DELETE FROM reprint.river_job WHERE queue IN ($1, $2)")
}

// rescue frees the running jobs that nobody is working on: those of workers with no lease,
// and those that River fetched for this worker but lost on the way. River's own rescuer goes
// by a job's age alone, so it would either wait an hour or take ranges from live workers.
func (q *queue) rescue(ctx context.Context, self string, working []int64) error {
	return q.exec(ctx, `UPDATE reprint.river_job SET state = 'available', queue = $2, attempt = 0
		WHERE queue IN ($1, $2) AND state = 'running' AND CASE attempted_by[cardinality(attempted_by)]
			WHEN $4 THEN id <> ALL ($5::bigint[]) AND attempted_at < now() - interval '10 seconds'
			ELSE attempted_by[cardinality(attempted_by)] NOT IN (SELECT token FROM reprint.holders WHERE job = $3) END`,
		q.job, self, append([]int64{}, working...))
}

// expedite sends a job that is about to be handed back to the second queue.
func (q *queue) expedite(ctx context.Context, id int64) error {
	return q.exec(ctx, "UPDATE reprint.river_job SET queue = $2 WHERE queue = $1 AND id = $3", id)
}

// exec runs a statement that takes the two queues as $1 and $2.
func (q *queue) exec(ctx context.Context, statement string, args ...any) error {
	return q.postgres.Persist(ctx, func(ctx context.Context) error {
		_, err := q.postgres.Pool().Exec(ctx, statement, append([]any{q.fresh, q.resumed}, args...)...)
		return err
	})
}
