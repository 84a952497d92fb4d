package main

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/reprint/reprint/bench/internal/process"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

// tuningTime includes the time that the pools take to find their size.
const tuningTime = 8 * time.Second

// tuning sweeps fixed pools beside the self-tuned ones. Images are tiny, so that the transfers decide.
func tuning(rounds int) func(context.Context, *site, *table) error {
	return func(ctx context.Context, s *site, out *table) error {
		if err := s.fillTiny(ctx, 100_000); err != nil {
			return err
		}
		// Downloads, then uploads, of which an image has three.
		sweep := []string{"4/12", "16/48", "32/96", "128/256", "8..256/8..256"}
		for _, latency := range []time.Duration{0, 20 * time.Millisecond, 100 * time.Millisecond} {
			s.proxy.SetFaults(faultproxy.Faults{Latency: latency})
			rates := map[string][]float64{}
			// The first run only puts objects in place, since replacing one costs MinIO more than making it.
			if _, err := s.rate(ctx, sweep[2]); err != nil {
				return err
			}
			for range rounds {
				for _, pools := range sweep {
					rate, err := s.rate(ctx, pools)
					if err != nil {
						return err
					}
					rates[pools] = append(rates[pools], rate)
				}
			}
			var best float64
			for _, pools := range sweep[:len(sweep)-1] {
				best = max(best, median(rates[pools]))
			}
			for _, pools := range sweep {
				out.add("%s\t%s\t%.0f\t%.0f%%", latency, pools, median(rates[pools]), 100*median(rates[pools])/best)
			}
		}
		return nil
	}
}

// rate runs for a set time, and then lets the images under way finish.
func (s *site) rate(ctx context.Context, pools string) (float64, error) {
	download, upload, _ := strings.Cut(pools, "/")
	p, err := process.Start(ctx, s.env, s.command("run", tinyRecipe(), "--restart", "--download-workers", download, "--upload-workers", upload)...)
	if err != nil {
		return 0, err
	}
	time.Sleep(tuningTime)
	if err := p.Signal(os.Interrupt); err != nil {
		return 0, err
	}
	const interrupted = 130
	cost, err := p.Wait(interrupted)
	if err != nil {
		return 0, err
	}
	images, err := done(cost)
	return images / cost.Wall.Seconds(), err
}
