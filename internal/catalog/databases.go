package catalog

import (
	"cmp"
	"context"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
)

// Databases connects to a job's databases as they are needed, once each. It is not safe for concurrent use.
type Databases struct {
	job      *job.Job
	options  db.Options
	postgres map[string]*db.Postgres
	state    *db.State
}

// NewDatabases connects to nothing yet.
func NewDatabases(j *job.Job, options Options) *Databases {
	return &Databases{
		job: j, postgres: map[string]*db.Postgres{},
		options: db.Options{Patience: j.Limits.Outage, Log: options.Log, OnRetry: options.OnRetry},
	}
}

// Rows returns the application's database.
func (d *Databases) Rows(ctx context.Context) (*db.Postgres, error) {
	return d.connect(ctx, d.job.Rows.Postgres)
}

// State returns the job's state. With db.ReadOnly it is db.ErrNoState if there is none.
func (d *Databases) State(ctx context.Context, access db.Access) (*db.State, error) {
	if d.state != nil {
		return d.state, nil
	}
	postgres, err := d.StatePostgres(ctx)
	switch {
	case err != nil:
	case postgres != nil:
		d.state, err = postgres.State(ctx, d.job.Key(), access)
	default:
		d.state, err = db.OpenSQLite(ctx, cmp.Or(d.job.State, d.job.DefaultStateFile()), d.job.Key(), access, d.options)
	}
	return d.state, err
}

// StatePostgres returns the database that holds the state, or nil if a file does.
func (d *Databases) StatePostgres(ctx context.Context) (*db.Postgres, error) {
	if address := d.job.StatePostgres(); address != "" {
		return d.connect(ctx, address)
	}
	return nil, nil //nolint:nilnil // No database is a valid answer.
}

func (d *Databases) connect(ctx context.Context, url string) (*db.Postgres, error) {
	if d.postgres[url] == nil {
		postgres, err := db.Connect(ctx, url, d.options)
		if err != nil {
			return nil, err
		}
		d.postgres[url] = postgres
	}
	return d.postgres[url], nil
}

// Close closes what was opened.
func (d *Databases) Close() (err error) {
	if d.state != nil {
		err = d.state.Close()
	}
	for _, postgres := range d.postgres {
		postgres.Close()
	}
	return err
}
