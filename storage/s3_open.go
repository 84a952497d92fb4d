package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/time/rate"

	"github.com/reprint/reprint/internal/retry"
)

const (
	defaultConnections = 64
	defaultStall       = 20 * time.Second
	defaultRegion      = "us-east-1" // which names the right one when asked for a bucket elsewhere

	// Open rides out a few failed requests, but not an outage.
	openPatience = 1500 * time.Millisecond
	openStall    = 4 * time.Second
)

func openBucket(ctx context.Context, location Location, options Options) (Store, error) {
	options.Retry.Stall = cmp.Or(options.Retry.Stall, defaultStall)
	b := &bucket{
		name:         location.Bucket,
		options:      options,
		bucketChecks: rate.NewLimiter(1, 1),
		retrier: retry.New("S3", retry.Policy{
			Patience: options.Retry.Patience, Log: options.Retry.Log, OnRetry: options.Retry.OnRetry,
		}, transient),
	}
	if location.Prefix != "" {
		b.prefix = withSlash(location.Prefix)
	}
	if err := b.connect(ctx); err != nil {
		return nil, err
	}
	if err := b.preflight(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// connect makes the client from the SDK's usual settings, and finds the credentials.
func (b *bucket) connect(ctx context.Context) error {
	// The SDK adds AWS_CA_BUNDLE only to its own kind of client.
	settings, err := config.LoadDefaultConfig(ctx, config.WithRegion(b.options.Region),
		config.WithHTTPClient(awshttp.NewBuildableClient()), config.WithLogger(logging.Nop{}))
	if err != nil {
		return fmt.Errorf("cannot load the AWS settings; check the AWS_ variables and ~/.aws/config: %w", err)
	}
	settings.Region = cmp.Or(settings.Region, defaultRegion)
	if !smithyhttp.ValidHostLabel(settings.Region) {
		return fmt.Errorf("the region %q (s3.region or AWS_REGION) must be a code such as eu-west-1", settings.Region)
	}
	base, ok := settings.HTTPClient.(*awshttp.BuildableClient)
	if !ok {
		return fmt.Errorf("the AWS SDK made an unexpected HTTP client, %T", settings.HTTPClient)
	}
	b.transport = base.GetTransport()
	b.transport.MaxIdleConnsPerHost = cmp.Or(b.options.Connections, defaultConnections) + statWorkers
	b.transport.MaxIdleConns, b.transport.MaxConnsPerHost = 0, 0
	b.transport.WriteBufferSize = 64 << 10
	// With HTTP/2 all requests would share one connection, and a retry would meet the same stall.
	b.transport.Protocols = new(http.Protocols)
	b.transport.Protocols.SetHTTP1(true)
	if b.transport.TLSClientConfig != nil {
		b.transport.TLSClientConfig.NextProtos = nil
	}

	b.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		if b.endpoint = cmp.Or(b.options.Endpoint, aws.ToString(o.BaseEndpoint)); b.endpoint != "" {
			o.BaseEndpoint, o.UsePathStyle = &b.endpoint, true
		}
		o.HTTPClient = watchedClient{b.transport}
		o.APIOptions = append(o.APIOptions, b.options.Throttle.paceRequests)
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		// Put sends Content-MD5, which every server knows, in place of the SDK's trailing checksum.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.DisableLogOutputChecksumValidationSkipped = true
	})
	if b.endpoint != "" {
		u, err := url.Parse(b.endpoint)
		if err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("the S3 endpoint (s3.endpoint or AWS_ENDPOINT_URL) must look like " +
				"https://host[:port] or http://host[:port], with no user or password")
		}
	}
	b.credentials = settings.Credentials
	if _, err := b.credentials.Retrieve(ctx); err != nil {
		return fmt.Errorf("found no usable AWS credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "+
			"or AWS_PROFILE, or sign in again: %w", err)
	}
	return nil
}

// unsignedPayload spares a SHA-256 of the body. The signature still covers it, through Content-MD5.
func unsignedPayload(o *s3.Options) {
	o.APIOptions = append(o.APIOptions, v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware)
}

// preflight lists one key. Even a refusal shows that the endpoint, region and credentials are right.
func (b *bucket) preflight(ctx context.Context) error {
	ctx = withStallLimit(ctx, min(b.options.Retry.Stall, openStall))
	briefly := retry.New("S3", retry.Policy{Patience: openPatience}, transient)
	probe := func(ctx context.Context) error {
		out, err := b.client.ListObjectsV2(ctx,
			&s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &b.prefix, MaxKeys: aws.Int32(1)})
		if err == nil && out.Name == nil && out.IsTruncated == nil {
			return errors.New("the answer is not a listing")
		}
		return err
	}
	err := briefly.Do(ctx, probe)
	if region := regionNamedBy(err); region != "" && region != b.client.Options().Region {
		b.client = s3.New(b.client.Options(), func(o *s3.Options) { o.Region = region })
		err = briefly.Do(ctx, probe)
	}
	if outage, ok := errors.AsType[*retry.OutageError](err); ok {
		err = outage.Err
	}
	_, code := answer(err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case code == codeAccessDenied:
		b.listingDenied.Store(true)
		return nil
	case b.remedy(err) != "":
		return b.explain(listBucket, "", err)
	}
	return fmt.Errorf("no S3 service answers for the bucket %s at %s; check s3.endpoint or AWS_ENDPOINT_URL "+
		"(scheme, host and port), the region, and that the server is up: %w",
		b.name, cmp.Or(b.endpoint, "AWS in "+b.client.Options().Region), err)
}

func regionNamedBy(err error) string {
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.Response != nil {
		return refusal.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}
