package storage

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// strikesOut is how often one object must fail, while others work, to be Unreadable.
	strikesOut = 10
	// Others work when this many succeed for each that fails its first attempt.
	healthyRatio = 4
	// Each stall doubles a request's limit, up to this factor: on a slow link a whole upload can
	// sit in the kernel's buffer, where its progress cannot be seen.
	maxStallFactor = 8
)

var errCutBody = errors.New("the download was cut short")

// health counts how the requests of one kind fare.
type health struct{ succeeded, failed atomic.Int64 }

// request is one operation, to be attempted until it is settled.
type request struct {
	action  action
	key     string // empty for an operation on the bucket
	attempt func(ctx context.Context) error
	// health, if set, lets a key that fails alone be given up.
	health *health
	// witness, if set, tries another object, and reports whether that worked.
	witness func(ctx context.Context) bool
}

// send retries a request through passing faults, and explains a lasting one.
func (b *bucket) send(ctx context.Context, r request) error {
	stall := b.options.Retry.Stall
	suspect := suspicion{request: r}
	renewed := false
	err := b.retrier.Do(ctx, func(ctx context.Context) error {
		ctx = withStallLimit(ctx, stall)
		err := r.attempt(ctx)
		if cache, ok := b.credentials.(*aws.CredentialsCache); ok && !renewed && hasCode(err, expiredCodes...) {
			// A role's credentials can expire between signing and arrival.
			renewed = true
			cache.Invalidate()
			err = r.attempt(ctx)
		}
		if errors.Is(err, errStalled) {
			stall = min(2*stall, maxStallFactor*b.options.Retry.Stall)
		}
		if b.options.OnSlowDown != nil && isSlowDown(err) {
			b.options.OnSlowDown()
		}
		if r.health != nil && suspect.confirmedBy(ctx, err) {
			return &ObjectError{Kind: Unreadable, Key: r.key,
				Err: fmt.Errorf("failed %d times while other objects worked: %w", strikesOut, err)}
		}
		return err
	})
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return b.explain(r.action, r.key, err)
}

// suspicion gathers the evidence that a request fails because of its object.
type suspicion struct {
	request
	failures, strikes int
	succeeded, failed int64 // the health counts at the last failure
}

func (s *suspicion) confirmedBy(ctx context.Context, err error) bool {
	if err == nil || !transient(err) {
		s.health.succeeded.Add(1)
		return false
	}
	if s.failures++; s.failures == 1 {
		s.health.failed.Add(1)
	} else if status, _ := answer(err); status == http.StatusInternalServerError || errors.Is(err, errCutBody) || isForeign404(err) {
		worked, failed := s.health.succeeded.Load()-s.succeeded, s.health.failed.Load()-s.failed
		if worked > 0 && worked >= healthyRatio*failed || worked+failed == 0 && s.witness != nil && s.witness(ctx) {
			s.strikes++
		}
	}
	s.succeeded, s.failed = s.health.succeeded.Load(), s.health.failed.Load()
	return s.strikes >= strikesOut
}

// transient reports whether the same request may work later.
func transient(err error) bool {
	if kindOf(err) != "" || isUntrusted(err) || hasCode(err, fullCodes...) {
		return false
	}
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	_, broken := errors.AsType[*transferError](err)
	if unsent || broken || errors.Is(err, errCutBody) || errors.Is(err, errStalled) ||
		errors.Is(err, context.DeadlineExceeded) || isSlowDown(err) || isForeign404(err) {
		return true
	}
	status, _ := answer(err)
	if status >= http.StatusInternalServerError {
		return status != http.StatusNotImplemented && status != http.StatusInsufficientStorage
	}
	return status == http.StatusRequestTimeout ||
		hasCode(err, "RequestTimeout", "IncompleteBody", "BadDigest", "OperationAborted", "ConditionalRequestConflict")
}

// isForeign404 knows the answer of a proxy that has lost its server. S3 says what is missing, except to HEAD.
func isForeign404(err error) bool {
	status, code := answer(err)
	operation, ok := errors.AsType[*smithy.OperationError](err)
	return status == http.StatusNotFound && (code == "" || code == "NotFound") && ok && operation.OperationName != "HeadObject"
}

func isSlowDown(err error) bool {
	status, code := answer(err)
	return status == http.StatusTooManyRequests || slices.Contains([]string{
		"SlowDown", "SlowDownRead", "SlowDownWrite", "ThrottlingException", "KMS.ThrottlingException",
	}, code)
}

func isUntrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}
