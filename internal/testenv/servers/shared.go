package servers

import (
	"os"
	"sync"
)

// The variables that name running servers, to be used instead of starting new ones.
const (
	PostgresVariable = "REPRINT_TEST_POSTGRES" // a URL of a user who may create databases
	S3Variable       = "REPRINT_TEST_S3"       // the endpoint of a MinIO with the throwaway settings
)

// One server of each kind lasts as long as the process.
var (
	sharedPostgres = sync.OnceValues(StartPostgres)
	sharedMinIO    = sync.OnceValues(StartMinIO)
)

// SharedPostgres returns the URL that PostgresVariable names, or else that of this process's server.
func SharedPostgres() (string, error) {
	if named := os.Getenv(PostgresVariable); named != "" {
		return named, nil
	}
	server, err := sharedPostgres()
	if err != nil {
		return "", err
	}
	return server.URL, nil
}

// SharedS3 returns the endpoint that S3Variable names, or else that of this process's server.
func SharedS3() (string, error) {
	if named := os.Getenv(S3Variable); named != "" {
		return named, nil
	}
	server, err := sharedMinIO()
	if err != nil {
		return "", err
	}
	return server.Endpoint, nil
}
