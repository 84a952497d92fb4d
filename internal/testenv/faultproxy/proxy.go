// Package faultproxy stands before an S3 server and makes it slow or unreliable on purpose.
package faultproxy

import (
	"bytes"
	"cmp"
	"encoding/pem"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Options configure Start.
type Options struct {
	// Seed fixes the sequence of faults. Which request meets which still depends on their order.
	Seed uint64
	// TLS serves HTTPS, with the certificate that CertificatePEM returns.
	TLS bool
}

// Faults are the shares of requests, from 0 to 1, that go wrong, and a delay for all of them.
type Faults struct {
	Fail    float64 // InternalError, SlowDown, Reset or LostAnswer, equally often
	Cut     float64
	Stall   float64
	Latency time.Duration
}

// Hook chooses a request's fault, before chance does. It may block to hold the request, and may
// answer it itself and return Answered. It runs on many goroutines.
type Hook func(w http.ResponseWriter, r *http.Request) Fault

// Proxy is a running proxy, at first without faults. It is safe for concurrent use.
type Proxy struct {
	// URL is the endpoint to give to clients.
	URL string

	server    *httptest.Server
	transport *http.Transport
	forward   *httputil.ReverseProxy

	mu     sync.Mutex
	random *rand.Rand
	faults Faults
	outage bool
	hook   Hook
	counts map[Request]int
}

// Request is what the proxy counts by. A listing is a GET with an empty Key.
type Request struct{ Method, Key string }

// Start listens on a free loopback port and forwards to target, an http:// endpoint.
func Start(target string, options Options) (*Proxy, error) {
	upstream, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	p := &Proxy{
		transport: &http.Transport{MaxIdleConnsPerHost: 512, DisableCompression: true},
		random:    rand.New(rand.NewPCG(options.Seed, 0)),
		counts:    map[Request]int{},
	}
	p.forward = &httputil.ReverseProxy{
		// The host, path and query are signed, so they stay as they came.
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = upstream.Scheme, upstream.Host
		},
		Transport: p.transport,
		ErrorLog:  quiet,
	}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.Config.ErrorLog = quiet
	if options.TLS {
		p.server.StartTLS()
	} else {
		p.server.Start()
	}
	p.URL = p.server.URL
	return p, nil
}

// Close ends every connection, and waits for hooks to return.
func (p *Proxy) Close() {
	p.SetOutage(true)
	p.server.Close()
	p.transport.CloseIdleConnections()
}

// CertificatePEM returns the certificate of a proxy that serves TLS.
func (p *Proxy) CertificatePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
}

// SetFaults replaces the random faults.
func (p *Proxy) SetFaults(faults Faults) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = faults
}

// SetHook replaces the hook. Nil removes it.
func (p *Proxy) SetHook(hook Hook) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hook = hook
}

// SetOutage drops every connection while it is on, those in use included.
func (p *Proxy) SetOutage(on bool) {
	p.mu.Lock()
	p.outage = on
	p.mu.Unlock()
	if on {
		p.server.CloseClientConnections()
	}
}

// Counts returns how many requests have arrived, failed ones included.
func (p *Proxy) Counts() map[Request]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.counts)
}

// Count returns how many requests had this method and key.
func (p *Proxy) Count(method, key string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts[Request{method, key}]
}

// Total returns how many requests had this method.
func (p *Proxy) Total(method string) int {
	total := 0
	for request, count := range p.Counts() {
		if request.Method == method {
			total += count
		}
	}
	return total
}

// ResetCounts starts counting afresh.
func (p *Proxy) ResetCounts() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.counts)
}

// Key returns the object that a request names, without its bucket.
func Key(r *http.Request) string {
	_, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return key
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.counts[Request{r.Method, Key(r)}]++
	outage, hook, latency, fault := p.outage, p.hook, p.faults.Latency, p.draw()
	p.mu.Unlock()
	if outage {
		p.inflict(Reset, w, r)
		return
	}
	time.Sleep(latency)
	if hook != nil {
		// The server notices a client that leaves only once the body is read. With that done,
		// a hook can wait on the request's context.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		fault = cmp.Or(hook(w, r), fault)
	}
	p.inflict(fault, w, r)
}

func (p *Proxy) draw() Fault {
	switch roll := p.random.Float64(); {
	case roll < p.faults.Fail:
		failures := []Fault{InternalError, SlowDown, Reset, LostAnswer}
		return failures[p.random.IntN(len(failures))]
	case roll < p.faults.Fail+p.faults.Cut:
		return Cut
	case roll < p.faults.Fail+p.faults.Cut+p.faults.Stall:
		return Stall
	}
	return Pass
}
