package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/machine"
	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/internal/verify"
	"github.com/reprint/reprint/storage"
)

const (
	stepFlag    = "step"
	stepStart   = "run to nine tenths"
	stepResume  = "resume"
	stepCatchUp = "catch-up"
	stepVerify  = "verify"
)

type stepResult struct {
	Rows       int64
	FirstImage time.Duration
}

// runStep does what the command of that name does, on a store that discards.
func runStep(ctx context.Context, step, jobPath string, rows int64) error {
	started := time.Now()
	sizes := slices.DeleteFunc(tinyRecipe(), func(word string) bool { return word == "--size" })
	j, err := job.Load(jobPath, job.Overrides{Sizes: sizes}, os.LookupEnv)
	if err != nil {
		return err
	}
	machine.Fit(&j.Limits.Memory)
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	var result stepResult
	store := &discarding{onGet: func(count int64) {
		if count == 1 {
			result.FirstImage = time.Since(started)
		}
		if step == stepStart && count == rows/10*9 {
			interrupt()
		}
	}}
	if store.photo, err = tinyPhoto(); err != nil {
		return err
	}
	if step == stepVerify {
		result.Rows, err = verifyAll(ctx, j, store)
	} else {
		meter := &runner.Meter{}
		_, err = runner.Run(ctx, j, runner.Options{Log: slog.Default(), Meter: meter, Store: store})
		now := meter.Snapshot()
		if result.Rows = now.Done + now.Skipped; now.Failed > 0 || store.puts.Load() != 3*now.Done || (err == nil && now.Passed != rows) {
			return fmt.Errorf("%d rows passed, with %+v and %d versions", now.Passed, now.Counts, store.puts.Load())
		}
	}
	if err != nil && !errors.Is(err, runner.ErrInterrupted) {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

func verifyAll(ctx context.Context, j *job.Job, store storage.Store) (int64, error) {
	c, err := catalog.Open(ctx, j, catalog.Options{Store: store})
	if err != nil {
		return 0, err
	}
	result, err := verify.Run(ctx, c, verify.Options{Found: func(verify.Problem) {}, Log: slog.Default()})
	return result.Originals, errors.Join(err, c.Close())
}

// discarding has one photograph at every key, and forgets what it is given.
type discarding struct {
	photo      []byte
	onGet      func(count int64)
	gets, puts atomic.Int64
}

func (d *discarding) Get(_ context.Context, _ string, reserve func(int64) ([]byte, error)) ([]byte, error) {
	d.onGet(d.gets.Add(1))
	data, err := reserve(int64(len(d.photo)))
	copy(data, d.photo)
	return data, err
}

func (d *discarding) Put(context.Context, string, []byte, string) error {
	d.puts.Add(1)
	return nil
}

func (d *discarding) Stat(_ context.Context, key string) (storage.Object, error) {
	return storage.Object{Key: key, Size: int64(len(d.photo))}, nil
}

func (*discarding) List(context.Context, string, int) ([]storage.Object, error) { return nil, nil }
func (*discarding) Address(key string) string                                   { return "discard:/" + key }
func (*discarding) Close() error                                                { return nil }
