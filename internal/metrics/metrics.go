// Package metrics serves a run's live figures to Prometheus.
package metrics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/reprint/reprint/internal/runner"
)

// Server answers /metrics and /healthz.
type Server struct {
	// Address is where it listens.
	Address string
	http    *http.Server
	served  chan error
}

// Serve listens on host:port. With no host it listens on loopback only.
func Serve(ctx context.Context, address string, snapshot func() runner.Snapshot) (*Server, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%w; give a port, or host:port", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("%w; give a free port, or host:port with an address of this machine", err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collector(snapshot))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s := &Server{Address: listener.Addr().String(), http: &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}, served: make(chan error, 1)}
	go func() { s.served <- s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server.
func (s *Server) Close() error {
	closeErr := s.http.Close()
	if err := <-s.served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return closeErr
}

type collector func() runner.Snapshot

// Describe describes nothing, since the stages' series appear only once work begins.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	now := c()
	add := func(kind prometheus.ValueType, name, help string, labels prometheus.Labels, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("reprint_"+name, help, nil, labels), kind, value)
	}
	for result, count := range map[string]int64{"done": now.Done, "failed": now.Failed, "skipped": now.Skipped} {
		add(counter, "images_total", "Originals that this process has finished.", prometheus.Labels{"result": result}, float64(count))
	}
	add(counter, "retries_total", "Requests to S3 or Postgres that were tried again.", nil, float64(now.Retries))
	add(gauge, "rows_passed", "Rows of this pass that are finished, by any process.", nil, float64(now.Passed))
	if now.Working && now.Total >= 0 {
		add(gauge, "rows", "Rows in this pass.", nil, float64(now.Total))
	}
	for _, s := range now.Stages {
		stage := prometheus.Labels{"stage": s.Name}
		add(counter, "stage_images_total", "Images that have left the stage.", stage, float64(s.Images))
		add(counter, "stage_seconds_total", "Time that the stage's workers have spent working.", stage, s.Busy.Seconds())
		add(gauge, "stage_queue_depth", "Images waiting for the stage.", stage, float64(s.Queued))
		add(gauge, "stage_workers", "Size of the stage's pool.", stage, float64(s.Workers))
		if s.Name != "process" {
			add(counter, "bytes_total", "Bytes of images downloaded and uploaded.", stage, float64(s.Bytes))
		}
	}
}
