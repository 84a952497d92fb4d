package storage

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

var errStalled = errors.New("the transfer stalled")

type stallLimitKey struct{}

// withStallLimit says how long the requests made with a context may move no byte.
func withStallLimit(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, stallLimitKey{}, limit)
}

// watchedClient cancels a request that stops moving. A slow one may take as long as it needs.
// It follows no redirect.
type watchedClient struct{ transport http.RoundTripper }

func (c watchedClient) Do(req *http.Request) (*http.Response, error) {
	limit, ok := req.Context().Value(stallLimitKey{}).(time.Duration)
	if !ok {
		limit = defaultStall
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	dog := &watchdog{limit: limit, cancel: cancel, timer: time.AfterFunc(limit, func() { cancel(errStalled) })}
	req = req.WithContext(ctx)
	if req.Body != nil && req.Body != http.NoBody {
		req.Body = sentBody{req.Body, dog}
	}
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		dog.release()
		return nil, err
	}
	dog.timer.Stop()
	resp.Body = receivedBody{resp.Body, dog}
	return resp, nil
}

type watchdog struct {
	limit  time.Duration
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

func (w *watchdog) release() {
	w.timer.Stop()
	w.cancel(nil)
}

// sentBody takes each read by the transport as proof that the bytes before it have left.
type sentBody struct {
	io.ReadCloser
	dog *watchdog
}

func (b sentBody) Read(p []byte) (int, error) {
	b.dog.timer.Reset(b.dog.limit)
	return b.ReadCloser.Read(p)
}

// receivedBody runs the clock only during a read, so a caller that pauses is not a stall.
type receivedBody struct {
	io.ReadCloser
	dog *watchdog
}

func (b receivedBody) Read(p []byte) (int, error) {
	b.dog.timer.Reset(b.dog.limit)
	defer b.dog.timer.Stop()
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		// The XML decoder would otherwise report a cut listing as bad syntax.
		err = &transferError{err}
	}
	return n, err
}

func (b receivedBody) Close() error {
	defer b.dog.release()
	return b.ReadCloser.Close()
}

// transferError is a failure while the body of an answer was arriving.
type transferError struct{ error }

func (e *transferError) Unwrap() error { return e.error }
