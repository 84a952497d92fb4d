package storage

import (
	"bytes"
	"context"
	"crypto/md5" //nolint:gosec // Content-MD5 guards against damage in transit, not against attackers.
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/time/rate"

	"github.com/reprint/reprint/internal/retry"
)

const maxKeyBytes = 1024

// bucket is a Store under a prefix of an S3 bucket.
type bucket struct {
	client      *s3.Client
	transport   *http.Transport
	credentials aws.CredentialsProvider
	name        string
	prefix      string // empty, or ending in a slash
	endpoint    string // empty for AWS
	options     Options
	retrier     *retry.Retrier

	reads, writes, lookups health
	lastRead               atomic.Pointer[string] // a key that could be read
	listingDenied          atomic.Bool
	bucketChecks           *rate.Limiter
}

// EndpointOf returns the server that a store uses. It is empty for AWS and for a folder.
func EndpointOf(store Store) string {
	if b, ok := store.(*bucket); ok {
		return b.endpoint
	}
	return ""
}

// fullKey returns the key as the bucket knows it.
func (b *bucket) fullKey(key string) (*string, error) {
	switch full := b.prefix + key; {
	case key == "":
		return nil, badKey(key, "the key is empty")
	case len(full) > maxKeyBytes:
		return nil, badKey(key, fmt.Sprintf("the key is longer than the %d bytes that S3 allows", maxKeyBytes))
	case !utf8.ValidString(full):
		return nil, badKey(key, "the key is not valid UTF-8")
	default:
		return &full, nil
	}
}

func (b *bucket) Address(key string) string {
	if b.endpoint == "" {
		return "s3://" + b.name + "/" + b.prefix + key
	}
	// Unlike AWS, servers that keep objects as files may take /a and a for the same key.
	address := "s3://" + b.name + path.Clean("/"+b.prefix+key)
	if key == "" {
		return withSlash(address)
	}
	return address
}

func (b *bucket) Get(ctx context.Context, key string, reserve func(int64) ([]byte, error)) ([]byte, error) {
	full, err := b.fullKey(key)
	if err != nil {
		return nil, err
	}
	d := download{bucket: b, key: full, reserve: reserve}
	err = b.send(ctx, request{action: getObject, key: key, health: &b.reads, witness: b.reread, attempt: d.attempt})
	if d.refusal != nil {
		return nil, d.refusal
	}
	if err != nil {
		return nil, err
	}
	b.lastRead.Store(full)
	return d.data, nil
}

// download is one Get, through all its attempts.
type download struct {
	bucket  *bucket
	key     *string
	reserve func(int64) ([]byte, error)
	data    []byte
	refusal error // from reserve
	paid    bool  // the throttle has let the next read through
}

var errNoRoom = errors.New("the caller refused the object")

func (d *download) attempt(ctx context.Context) error {
	out, err := d.bucket.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &d.bucket.name, Key: d.key})
	if err != nil {
		return err
	}
	defer out.Body.Close()
	if out.ContentLength == nil {
		return errors.New("the answer has no Content-Length; turn off compression in any proxy before the server")
	}
	began := time.Now()
	if d.data == nil || int64(len(d.data)) != *out.ContentLength {
		if d.data, d.refusal = d.reserve(*out.ContentLength); d.refusal != nil {
			return errNoRoom
		}
	}
	if !d.paid {
		if err := d.bucket.options.Throttle.awaitBytes(ctx, len(d.data)); err != nil {
			return err
		}
	}
	keptWaiting := time.Since(began) > time.Second
	d.paid = keptWaiting
	if _, err = io.ReadFull(out.Body, d.data); err == nil {
		return nil
	}
	if keptWaiting {
		// Servers hang up on a reader that pauses, which is not their failure.
		return d.attempt(ctx)
	}
	return fmt.Errorf("%w: %w", errCutBody, err)
}

// reread reads a known good object again, to tell a bad object from an outage when nothing else
// is being read. It reports whether that worked.
func (b *bucket) reread(ctx context.Context) bool {
	key := b.lastRead.Load()
	if key == nil {
		return false
	}
	out, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: key})
	if err != nil {
		return false
	}
	defer out.Body.Close()
	_, err = io.Copy(io.Discard, out.Body)
	return err == nil
}

func (b *bucket) Put(ctx context.Context, key string, data []byte, contentType string) error {
	full, err := b.fullKey(key)
	if err != nil {
		return err
	}
	sum := md5.Sum(data) //nolint:gosec // See the import.
	return b.send(ctx, request{action: putObject, key: key, health: &b.writes, attempt: func(ctx context.Context) error {
		if err := b.options.Throttle.awaitBytes(ctx, len(data)); err != nil {
			return err
		}
		input := b.options.Upload.request()
		input.Bucket, input.Key, input.Body = &b.name, full, bytes.NewReader(data)
		input.ContentMD5 = new(base64.StdEncoding.EncodeToString(sum[:]))
		if contentType != "" {
			input.ContentType = &contentType
		}
		_, err := b.client.PutObject(ctx, input, unsignedPayload)
		return err
	}})
}

func (b *bucket) Stat(ctx context.Context, key string) (Object, error) {
	out, err := b.head(ctx, key)
	if err != nil {
		return Object{}, err
	}
	return Object{Key: key, Size: aws.ToInt64(out.ContentLength), Modified: modified(out.LastModified)}, nil
}

// modified drops the fraction of a second that some servers give in listings but not to HEAD.
func modified(t *time.Time) time.Time { return aws.ToTime(t).Truncate(time.Second) }

func (b *bucket) head(ctx context.Context, key string) (*s3.HeadObjectOutput, error) {
	full, err := b.fullKey(key)
	if err != nil {
		return nil, err
	}
	var out *s3.HeadObjectOutput
	err = b.send(ctx, request{action: getObject, key: key, health: &b.lookups, attempt: func(ctx context.Context) error {
		var err error
		out, err = b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: full})
		// An answer to HEAD has no body to tell a forbidden key from expired credentials, or a
		// missing key from a missing bucket. Missing keys are common, so few of those are checked.
		status, _ := answer(err)
		if status == http.StatusBadRequest || status == http.StatusForbidden ||
			status == http.StatusNotFound && b.bucketChecks.Allow() {
			got, cause := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: full})
			if cause != nil {
				return cause
			}
			_ = got.Body.Close()
			out, err = b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: full})
		}
		return err
	}})
	return out, err
}

func (b *bucket) Close() error {
	b.transport.CloseIdleConnections()
	return nil
}
