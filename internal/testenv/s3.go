package testenv

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/reprint/reprint/internal/testenv/faultproxy"
	"github.com/reprint/reprint/internal/testenv/servers"
)

// Bucket is a bucket that belongs to one test. Its methods and Client go straight to MinIO,
// past any proxy at Endpoint.
type Bucket struct {
	Name     string
	Endpoint string
	Client   *s3.Client

	t        testing.TB
	direct   servers.Bucket
	server   string
	caBundle string
}

// S3 returns an empty bucket, served over HTTP.
func S3(t testing.TB) *Bucket {
	t.Helper()
	endpoint, err := servers.SharedS3()
	check(t, err)
	direct, err := servers.NewBucket(t.Context(), endpoint)
	check(t, err)
	b := &Bucket{Name: direct.Name, Endpoint: endpoint, Client: direct.Client, t: t, direct: direct, server: endpoint}
	cleanup(t, b.remove)
	return b
}

// S3OverHTTPS returns an empty bucket behind TLS. Its Env names the certificate in AWS_CA_BUNDLE.
func S3OverHTTPS(t testing.TB) *Bucket {
	t.Helper()
	b := S3(t)
	b.caBundle = filepath.Join(t.TempDir(), "ca.pem")
	b.Proxy(0)
	return b
}

// Proxy puts a fault proxy before the bucket and points Endpoint and Env at it.
func (b *Bucket) Proxy(seed uint64) *faultproxy.Proxy {
	b.t.Helper()
	proxy, err := faultproxy.Start(b.server, faultproxy.Options{Seed: seed, TLS: b.caBundle != ""})
	check(b.t, err)
	b.t.Cleanup(proxy.Close)
	if b.caBundle != "" {
		check(b.t, os.WriteFile(b.caBundle, proxy.CertificatePEM(), 0o600))
	}
	b.Endpoint = proxy.URL
	return proxy
}

// URL returns s3://name.
func (b *Bucket) URL() string { return "s3://" + b.Name }

// Env returns the variables that lead a subprocess to the bucket. Append them to any others.
func (b *Bucket) Env() []string {
	return append(servers.S3Env(b.Endpoint), "AWS_CA_BUNDLE="+b.caBundle)
}

// Setenv applies Env to this process, so the test cannot be parallel.
func (b *Bucket) Setenv() {
	for _, variable := range b.Env() {
		name, value, _ := strings.Cut(variable, "=")
		b.t.Setenv(name, value)
	}
}

// Put stores an object.
func (b *Bucket) Put(key string, data []byte) {
	b.t.Helper()
	check(b.t, b.direct.Put(b.t.Context(), key, data))
}

// Get reads an object that must exist.
func (b *Bucket) Get(key string) []byte {
	b.t.Helper()
	data, err := b.direct.Get(b.t.Context(), key)
	check(b.t, err)
	return data
}

// Keys returns every key, sorted.
func (b *Bucket) Keys() []string {
	b.t.Helper()
	keys, err := b.direct.Keys(b.t.Context())
	check(b.t, err)
	return keys
}

// Delete removes an object.
func (b *Bucket) Delete(key string) {
	b.t.Helper()
	check(b.t, b.direct.Delete(b.t.Context(), key))
}

// Remove deletes the bucket and all it holds, before the test's end does.
func (b *Bucket) Remove() {
	b.t.Helper()
	check(b.t, b.remove())
}

func (b *Bucket) remove() error {
	if b.direct.Name == "" {
		return nil
	}
	b.direct.Name = ""
	_, err := b.Client.DeleteBucket(context.Background(), &s3.DeleteBucketInput{Bucket: &b.Name},
		s3.WithAPIOptions(smithyhttp.SetHeaderValue("X-Minio-Force-Delete", "true")))
	return err
}
