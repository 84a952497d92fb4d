package servers

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"os"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// MinIO's throwaway settings, which docker-compose.yml repeats.
const (
	AccessKey = "reprint"
	SecretKey = "reprint-local-only"
	Region    = "us-east-1"
	// KMSKey names the one key that the server can encrypt with.
	KMSKey = "reprint-key"
)

// MinIO is a server of our own. Close ends it.
type MinIO struct {
	*process
	Endpoint string
}

// StartMinIO starts an empty server.
func StartMinIO() (*MinIO, error) {
	program, err := find("minio", filepath.Join(toolsDir(), "minio", "bin"))
	if err != nil {
		return nil, err
	}
	p, err := newProcess("minio", false)
	if err != nil {
		return nil, err
	}
	server := &MinIO{process: p, Endpoint: "http://" + p.address()}
	ready := func(ctx context.Context) error {
		_, err := S3Client(server.Endpoint).ListBuckets(ctx, nil, func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
		return err
	}
	err = p.start("KILL", ready, "env", "MINIO_ROOT_USER="+AccessKey, "MINIO_ROOT_PASSWORD="+SecretKey,
		"MINIO_KMS_SECRET_KEY="+KMSKey+":"+base64.StdEncoding.EncodeToString(make([]byte, 32)),
		"MINIO_BROWSER=off", "MINIO_UPDATE=off", "MINIO_CI_CD=on",
		program, "server", "--quiet", "--address", p.address(), "data")
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return server, nil
}

// toolsDir is where scripts/install.sh puts programs.
func toolsDir() string {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	return cmp.Or(os.Getenv("REPRINT_TOOLS"), filepath.Join(cache, "reprint"))
}

// S3Client returns an SDK client for a MinIO with the throwaway credentials.
func S3Client(endpoint string) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &endpoint,
		UsePathStyle: true,
		Region:       Region,
		Credentials:  credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
		HTTPClient:   idleFreeClient(),
	})
}

// S3Env returns the variables that point the AWS SDK at an endpoint, and at nothing else:
// not the user's profiles, nor the machine's metadata service.
func S3Env(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_SESSION_TOKEN=",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=false",
		"AWS_PROFILE=", "AWS_DEFAULT_PROFILE=", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// idleFreeClient keeps no connection open, so that it leaves no goroutine for a leak check to find.
func idleFreeClient() *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
}
