package servers

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Bucket reaches a bucket through the plain SDK, independently of the storage package.
type Bucket struct {
	Name   string
	Client *s3.Client
}

// NewBucket makes an empty bucket on a MinIO.
func NewBucket(ctx context.Context, endpoint string) (Bucket, error) {
	b := Bucket{Name: "reprint-" + strings.ToLower(rand.Text()[:12]), Client: S3Client(endpoint)}
	_, err := b.Client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &b.Name})
	return b, err
}

// Put stores an object.
func (b Bucket) Put(ctx context.Context, key string, data []byte) error {
	_, err := b.Client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: bytes.NewReader(data)})
	return err
}

// Get reads an object.
func (b Bucket) Get(ctx context.Context, key string) ([]byte, error) {
	out, err := b.Client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.Name, Key: &key})
	if err != nil {
		return nil, err
	}
	defer out.Body.Close()
	return io.ReadAll(out.Body)
}

// Delete removes an object.
func (b Bucket) Delete(ctx context.Context, key string) error {
	_, err := b.Client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.Name, Key: &key})
	return err
}

// Keys returns every key, sorted.
func (b Bucket) Keys(ctx context.Context) ([]string, error) {
	var keys []string
	for pages := s3.NewListObjectsV2Paginator(b.Client, &s3.ListObjectsV2Input{Bucket: &b.Name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, object := range page.Contents {
			keys = append(keys, *object.Key)
		}
	}
	slices.Sort(keys)
	return keys, nil
}
