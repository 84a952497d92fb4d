package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/bench/internal/process"
	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/samples"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
	"github.com/reprint/reprint/internal/testenv/servers"
)

// Rows share a few originals, so that seeding is quick. Each row is still downloaded, and has versions of its own.
const jobFile = `from: ${FROM}
rows: {postgres: "${DATABASE_URL}", table: images}
keys: {original: "originals/{file}", version: "versions/{id}/{version}_{name}"}
`

func listingRecipe() []string {
	return []string{"--size", "large=limit:1200x900", "--size", "card=fill:600x400", "--size", "thumb=fill:200x150"}
}

// tinyRecipe has the listing recipe's requests, and almost none of its pixels.
func tinyRecipe() []string {
	return []string{"--size", "large=limit:16x12", "--size", "card=fill:12x8", "--size", "thumb=fill:8x6"}
}

func tinyPhoto() ([]byte, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, samples.Landscape(1, 16, 12), nil)
	return file.Bytes(), err
}

// site is a database, a bucket behind a proxy that can add latency, and a job file for them.
type site struct {
	sql    *pgx.Conn
	bucket servers.Bucket
	proxy  *faultproxy.Proxy
	dir    string
	job    string
	env    []string
}

func withSite(ctx context.Context, use func(*site) error) (err error) {
	s := &site{}
	postgres, postgresErr := servers.SharedPostgres()
	endpoint, s3Err := servers.SharedS3()
	if err := errors.Join(postgresErr, s3Err); err != nil {
		return err
	}
	url, drop, err := servers.NewDatabase(ctx, postgres)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, drop()) }()
	if s.sql, err = pgx.Connect(ctx, url); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.sql.Close(ctx)) }()
	if s.bucket, err = servers.NewBucket(ctx, endpoint); err != nil {
		return err
	}
	if s.proxy, err = faultproxy.Start(endpoint, faultproxy.Options{}); err != nil {
		return err
	}
	defer s.proxy.Close()
	if s.dir, err = os.MkdirTemp("", "reprint-scale-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.dir)) }()
	s.job = filepath.Join(s.dir, "job.yaml")
	s.env = append(servers.S3Env(s.proxy.URL), "DATABASE_URL="+url, "FROM=s3://"+s.bucket.Name, "BUCKET="+s.bucket.Name)
	if err := os.WriteFile(s.job, []byte(jobFile), 0o600); err != nil {
		return err
	}
	return use(s)
}

// fill makes a table of rows that name the files in turn, and forgets every run.
func (s *site) fill(ctx context.Context, rows int, files ...string) error {
	if _, err := s.sql.Exec(ctx, "DROP SCHEMA IF EXISTS reprint CASCADE; DROP TABLE IF EXISTS images"); err != nil {
		return err
	}
	const create = "CREATE TABLE images AS SELECT n::bigint AS id, ($2::text[])[1 + n % cardinality($2::text[])] AS file FROM generate_series(1, $1::int) n"
	if _, err := s.sql.Exec(ctx, create, pgx.QueryExecModeSimpleProtocol, rows, files); err != nil {
		return err
	}
	if _, err := s.sql.Exec(ctx, "ALTER TABLE images ADD PRIMARY KEY (id)"); err != nil {
		return err
	}
	_, err := s.sql.Exec(ctx, "VACUUM ANALYZE images")
	return err
}

// fillTiny is fill with tiny originals in the bucket.
func (s *site) fillTiny(ctx context.Context, rows int) error {
	photo, err := tinyPhoto()
	files := make([]string, 64)
	for i := 0; i < len(files) && err == nil; i++ {
		files[i] = fmt.Sprintf("%d.jpg", i)
		err = s.bucket.Put(ctx, "originals/"+files[i], photo)
	}
	if err != nil {
		return err
	}
	return s.fill(ctx, rows, files...)
}

// command is a reprint command on the site's job.
func (s *site) command(name string, recipe []string, flags ...string) []string {
	return slices.Concat([]string{reprint, name, s.job, "--json"}, recipe, flags)
}

// done reads the count of a run that must have had no failure.
func done(cost process.Cost) (float64, error) {
	var counts db.Counts
	if err := json.Unmarshal(cost.Output, &counts); err != nil || counts.Failed > 0 || counts.Done == 0 {
		return 0, errors.Join(fmt.Errorf("the run printed %q", cost.Output), err)
	}
	return float64(counts.Done), nil
}
