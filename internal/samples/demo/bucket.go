package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/internal/samples"
	"github.com/reprint/reprint/internal/testenv/servers"
)

func inBucket(ctx context.Context, pictures []samples.Picture) (err error) {
	postgres, postgresErr := servers.SharedPostgres()
	endpoint, s3Err := servers.SharedS3()
	if err := errors.Join(postgresErr, s3Err); err != nil {
		return err
	}
	database, drop, err := servers.NewDatabase(ctx, postgres)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, drop()) }()
	bucket, err := servers.NewBucket(ctx, endpoint)
	if err != nil {
		return err
	}
	if err := seed(ctx, database, bucket, pictures); err != nil {
		return err
	}
	fmt.Printf("Put %d rows in the table images, and their originals in s3://%s\n", len(pictures), bucket.Name)
	env := append(servers.S3Env(endpoint), "DATABASE_URL="+database, "BUCKET="+bucket.Name)
	if err := runJob(ctx, "examples/postgres-s3.yaml", env); err != nil {
		return err
	}
	return show(ctx, bucket)
}

func seed(ctx context.Context, database string, bucket servers.Bucket, pictures []samples.Picture) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "CREATE TABLE images (id bigint PRIMARY KEY, file text, deleted_at timestamptz)"); err != nil {
		return err
	}
	for i, picture := range pictures {
		if _, err := conn.Exec(ctx, "INSERT INTO images (id, file) VALUES ($1, $2)", i+1, picture.Name); err != nil {
			return err
		}
		if err := bucket.Put(ctx, fmt.Sprintf("uploads/image/file/%d/%s", i+1, picture.Name), picture.Data); err != nil {
			return err
		}
	}
	return nil
}

// show lists the bucket and copies it to a folder, since the servers do not outlive the demo.
func show(ctx context.Context, bucket servers.Bucket) error {
	keys, err := bucket.Keys(ctx)
	if err != nil {
		return err
	}
	fmt.Println("\nThe bucket now holds:")
	for _, key := range keys {
		data, err := bucket.Get(ctx, key)
		if err != nil {
			return err
		}
		if err := save(filepath.Join("demo/bucket", key), data); err != nil {
			return err
		}
		fmt.Printf("%9d  %s\n", len(data), key)
	}
	fmt.Println("\nA copy to look at is in demo/bucket.")
	return nil
}
