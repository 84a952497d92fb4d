// Command withservers runs a command with one Postgres and one MinIO named in its environment.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"

	"github.com/reprint/reprint/internal/testenv/servers"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: withservers COMMAND [ARGUMENT...]")
	}
	postgres, postgresErr := servers.SharedPostgres()
	endpoint, s3Err := servers.SharedS3()
	if err := errors.Join(postgresErr, s3Err); err != nil {
		log.Fatal(err)
	}
	cmd := exec.CommandContext(context.Background(), os.Args[1], os.Args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), servers.PostgresVariable+"="+postgres, servers.S3Variable+"="+endpoint,
		"AWS_EC2_METADATA_DISABLED=true")
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
}
