package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

// barrier holds requests until it is opened.
type barrier struct {
	held   atomic.Int64
	opened chan struct{}
}

// hold makes the matching requests wait. One whose client leaves never reaches the bucket.
func (s *site) hold(matches func(method string, row int) bool) *barrier {
	b := &barrier{opened: make(chan struct{})}
	s.proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if row := rowOf(r); row == 0 || !matches(r.Method, row) {
			return faultproxy.Pass
		}
		b.held.Add(1)
		select {
		case <-b.opened:
			return faultproxy.Pass
		case <-r.Context().Done():
			return faultproxy.Reset
		}
	})
	return b
}

func (b *barrier) holding() bool { return b.held.Load() > 0 }

func (b *barrier) open() { close(b.opened) }

func uploads(method string, _ int) bool { return method == http.MethodPut }

func uploadsAfter(last int) func(string, int) bool {
	return func(method string, row int) bool { return method == http.MethodPut && row > last }
}

// rowOf returns the id in a request's key, or 0.
func rowOf(r *http.Request) (id int) {
	_, _ = fmt.Sscanf(faultproxy.Key(r), "up/%d/", &id)
	return id
}

// refuse answers the matching requests with an S3 error.
func (s *site) refuse(status int, code string, matches func(method string, row int) bool) {
	s.proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if row := rowOf(r); row > 0 && matches(r.Method, row) {
			return faultproxy.Refuse(w, status, code)
		}
		return faultproxy.Pass
	})
}
