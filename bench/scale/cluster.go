package main

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/reprint/reprint/bench/internal/process"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

const clusterRows = 2400

// startWorkers enqueues a fresh run, and starts workers whose small fixed pools leave latency as the only limit.
func (s *site) startWorkers(ctx context.Context, rows, count int) ([]*process.Process, error) {
	s.proxy.SetFaults(faultproxy.Faults{Latency: 100 * time.Millisecond})
	if err := s.fillTiny(ctx, rows); err != nil {
		return nil, err
	}
	_, err := process.Run(ctx, s.env, s.command("enqueue", tinyRecipe())...)
	started := make([]*process.Process, count)
	for i := 0; i < count && err == nil; i++ {
		started[i], err = process.Start(ctx, s.env, s.command("worker", tinyRecipe(), "--download-workers", "2", "--upload-workers", "6")...)
	}
	return started, err
}

func workers(ctx context.Context, s *site, out *table) error {
	var alone float64
	for _, count := range []int{1, 4} {
		started, err := s.startWorkers(ctx, clusterRows, count)
		if err != nil {
			return err
		}
		var images, wall float64
		for _, worker := range started {
			cost, err := worker.Wait()
			if err != nil {
				return err
			}
			made, err := done(cost)
			if err != nil {
				return err
			}
			images, wall = images+made, max(wall, cost.Wall.Seconds())
		}
		if images != clusterRows {
			return fmt.Errorf("%d workers made %.0f of %d images", count, images, clusterRows)
		}
		if count == 1 {
			alone = wall
		}
		out.add("%d\t%.1f\t%.1f\t%.2fx", count, wall, images/wall, alone/wall)
	}
	return nil
}

// takeover times, with default settings, how long the begun ranges of a lost worker stand still.
// A frozen process is what a dead machine looks like from the others.
func takeover(ctx context.Context, s *site, out *table) error {
	for _, fate := range []struct {
		name   string
		signal syscall.Signal
	}{{"terminated", syscall.SIGTERM}, {"killed, on the same machine", syscall.SIGKILL}, {"frozen", syscall.SIGSTOP}} {
		started, err := s.startWorkers(ctx, 40_000, 2)
		if err != nil {
			return err
		}
		time.Sleep(3 * time.Second)
		took, err := s.timeTakeover(ctx, started[0], fate.signal)
		if killAll(started); err != nil {
			return err
		}
		out.add("%s\t%.1f", fate.name, took.Seconds())
	}
	return nil
}

func (s *site) timeTakeover(ctx context.Context, lost *process.Process, signal syscall.Signal) (time.Duration, error) {
	var token string
	var begun []int64
	err := s.sql.QueryRow(ctx, `SELECT token, array_agg(number) FROM reprint.holders JOIN reprint.ranges ON owner = token
		WHERE pid = $1 AND cursor_id <> '' AND NOT finished GROUP BY token`, lost.Pid).Scan(&token, &begun)
	if err == nil {
		err = lost.Signal(signal)
	}
	since := time.Now()
	for waiting := true; waiting && err == nil; time.Sleep(100 * time.Millisecond) {
		err = s.sql.QueryRow(ctx, "SELECT count(*) > 0 FROM reprint.ranges WHERE number = ANY($1) AND NOT finished AND owner IN ('', $2)", begun, token).Scan(&waiting)
	}
	return time.Since(since), err
}

func killAll(workers []*process.Process) {
	for _, worker := range workers {
		_ = worker.Kill() // It may have ended.
		_, _ = worker.Wait()
	}
}
