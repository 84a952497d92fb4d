package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/reprint/reprint/bench/internal/process"
)

// manyRows takes a table of two sizes through the real rows, pipeline and checkpoint, with a store that discards.
func manyRows(most int) func(context.Context, *site, *table) error {
	return func(ctx context.Context, s *site, out *table) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		for _, rows := range []int{most / 10, most} {
			if err := s.fill(ctx, rows, "photo.jpg"); err != nil {
				return err
			}
			for _, step := range []string{stepStart, stepResume, stepCatchUp, stepVerify} {
				cost, err := process.Run(ctx, s.env, self, "-"+stepFlag, step, "-rows", strconv.Itoa(rows), s.job)
				if err != nil {
					return err
				}
				var result stepResult
				if err := json.Unmarshal(cost.Output, &result); err != nil {
					return err
				}
				if step == stepResume {
					step += ", first image after " + result.FirstImage.Round(time.Millisecond).String()
				}
				out.add("%d\t%s\t%.1f\t%.0f\t%.1f\t%d", rows, step, cost.Wall.Seconds(), float64(result.Rows)/cost.Wall.Seconds(),
					float64(cost.CPU.Microseconds())/float64(result.Rows), cost.PeakMemory/1e6)
			}
		}
		return nil
	}
}

// commands times those that look at the whole table without making its versions.
func commands(most int) func(context.Context, *site, *table) error {
	return func(ctx context.Context, s *site, out *table) error {
		// No template keeps these versions from other rows' originals, so every row's keys are indexed.
		unproven := filepath.Join(s.dir, "unproven.yaml")
		job := strings.NewReplacer("originals/{file}", "{id}{file}", "versions/{id}/{version}_{name}", "{version}{name}").Replace(jobFile)
		if err := os.WriteFile(unproven, []byte(job), 0o600); err != nil {
			return err
		}
		for _, rows := range []int{most / 10, most} {
			if err := s.fillTiny(ctx, rows); err != nil {
				return err
			}
			for _, c := range []struct {
				name    string
				command []string
			}{
				{"plan", s.command("plan", tinyRecipe())},
				{"enqueue", s.command("enqueue", tinyRecipe())},
				{"enqueue again", s.command("enqueue", tinyRecipe())},
				{"status", s.command("status", nil)},
				{"the conflict check, in a run of no rows", append([]string{reprint, "run", unproven, "--ids", "0"}, tinyRecipe()...)},
			} {
				cost, err := process.Run(ctx, s.env, c.command...)
				if err != nil {
					return err
				}
				out.add("%d\t%s\t%.2f\t%d", rows, c.name, cost.Wall.Seconds(), cost.PeakMemory/1e6)
			}
		}
		return nil
	}
}
