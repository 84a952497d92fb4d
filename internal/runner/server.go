package runner

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// A rehearsal on another server's bucket of the same name must not count as work done on this one,
// and one server under two addresses must keep its checkpoint. An original's time of storage tells which it is.

// findServer names the job's S3 server, and returns it if the state has yet to hear of its endpoint.
func (o *Outlook) findServer(ctx context.Context) (unknown *db.Server, err error) {
	c := o.Catalog
	if c.Job.From.Bucket == "" && c.Job.To.Bucket == "" {
		return nil, nil //nolint:nilnil // Folders have no server.
	}
	endpoint := cmp.Or(storage.EndpointOf(c.From), storage.EndpointOf(c.To))
	var known []db.Server
	if o.State != nil {
		if known, err = o.State.Servers(ctx); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(known, func(s db.Server) bool { return s.Endpoint == endpoint }); i >= 0 {
		c.Job.S3.Server = known[i].Name
		return nil, nil //nolint:nilnil // It is known.
	}
	server := db.Server{Endpoint: endpoint, Name: endpoint}
	for _, other := range known {
		if other.Witness == "" {
			continue
		}
		mark, err := markOf(ctx, c.From, other.Witness)
		if err != nil {
			return nil, err
		}
		if mark == other.Mark {
			server.Name = other.Name
		}
	}
	if c.Job.S3.Server = server.Name; len(known) > 0 && server.Name == endpoint {
		o.options.Log.Warn("this job has run against another S3 server, whose work does not count here",
			"endpoint", cmp.Or(endpoint, "AWS"), "before", cmp.Or(known[0].Endpoint, "AWS"))
	}
	return &server, nil
}

// Digests returns what a run of the job would record of some versions. It writes nothing.
func Digests(ctx context.Context, c *catalog.Catalog, state *db.State, versions []job.Version, log *slog.Logger) (map[string]string, error) {
	o := &Outlook{Catalog: c, State: state, options: Options{Log: log}}
	_, err := o.findServer(ctx)
	return c.Job.VersionDigests(versions), err
}

// recordServer stores an endpoint with the first original that exists there.
func (o *Outlook) recordServer(ctx context.Context, server db.Server) error {
	const mostTried = 20
	c := o.Catalog
	if c.Job.From.Bucket == "" { // A folder says nothing of the server.
		return o.State.AddServer(ctx, server)
	}
	rows, err := c.Source.Page(ctx, db.Span{}, mostTried)
	catalog.Each(c.Expand(rows, nil), func(_ string, original *catalog.Original) {
		if server.Witness == "" && err == nil {
			if server.Mark, err = markOf(ctx, c.From, original.Key); server.Mark != "" {
				server.Witness = original.Key
			}
		}
	})
	if err != nil {
		return err
	}
	return o.State.AddServer(ctx, server)
}

// markOf is empty for an object that cannot be seen.
func markOf(ctx context.Context, store storage.Store, key string) (string, error) {
	object, err := store.Stat(ctx, key)
	if pipeline.AsFailure(err) != nil {
		return "", nil //nolint:nilerr // The run records it, if it is one of its originals.
	}
	return fmt.Sprint(object.Size, " ", object.Modified.Unix()), err
}
