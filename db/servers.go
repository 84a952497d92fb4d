package db

import "context"

// Server is an S3 endpoint that has been used with the state.
type Server struct {
	Endpoint string
	// Name is the first endpoint at which the same objects were found.
	Name string
	// Witness is the key of an original, and Mark what was seen of it. Both may be empty.
	Witness, Mark string
}

// Servers returns the job's endpoints.
func (s *State) Servers(ctx context.Context) ([]Server, error) {
	return query(ctx, s, func(e *Server) []any { return []any{&e.Endpoint, &e.Name, &e.Witness, &e.Mark} },
		"SELECT endpoint, name, witness, mark FROM reprint.servers WHERE job = $1 ORDER BY endpoint")
}

// AddServer records an endpoint, unless it is known.
func (s *State) AddServer(ctx context.Context, e Server) error {
	return s.write(ctx, func(t tx) error {
		return t.exec("INSERT INTO reprint.servers (job, endpoint, name, witness, mark) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
			e.Endpoint, e.Name, e.Witness, e.Mark)
	})
}
