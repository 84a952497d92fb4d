package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprint/reprint/bench/internal/process"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

// album is a folder of photographs, and how many rows make a run of a few seconds.
type album struct {
	name string
	rows int
}

func albums() []album { return []album{{"camera", 160}, {"web", 400}} }

func (a album) paths() ([]string, error) {
	folder, err := filepath.Abs(filepath.Join("..", "shared", "images", a.name))
	paths, _ := filepath.Glob(filepath.Join(folder, "*.[jJ][pP]*[gG]"))
	if len(paths) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s has no photographs", folder))
	}
	return paths, nil
}

// beside runs reprint and a Node script on the same rows and bucket, in turns.
func beside(rounds int) func(context.Context, *site, *table) error {
	return func(ctx context.Context, s *site, out *table) error {
		for _, folder := range []string{"bench/sharp", "bench/scale/node"} {
			if _, err := process.Run(ctx, nil, "npm", "install", "--prefix", folder, "--no-package-lock", "--no-audit", "--no-fund"); err != nil {
				return err
			}
		}
		for _, a := range albums() {
			if err := s.fillAlbum(ctx, a); err != nil {
				return err
			}
			for _, latency := range []time.Duration{0, 30 * time.Millisecond} {
				s.proxy.SetFaults(faultproxy.Faults{Latency: latency})
				if err := s.race(ctx, a, latency, rounds, out); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func (s *site) fillAlbum(ctx context.Context, a album) error {
	files, err := a.paths()
	if err != nil {
		return err
	}
	for i, path := range files {
		data, err := os.ReadFile(path)
		if files[i] = filepath.Base(path); err == nil {
			err = s.bucket.Put(ctx, "originals/"+files[i], data)
		}
		if err != nil {
			return err
		}
	}
	return s.fill(ctx, a.rows, files...)
}

func (s *site) race(ctx context.Context, a album, latency time.Duration, rounds int, out *table) error {
	programs := []struct {
		name    string
		command []string
		costs   []process.Cost
		bytes   int64
	}{
		{name: "reprint", command: s.command("run", listingRecipe(), "--restart")},
		{name: "Node", command: append([]string{"node", "bench/scale/node/resize.js"}, listingRecipe()...)},
	}
	for range rounds {
		for i := range programs {
			p := &programs[i]
			cost, err := process.Run(ctx, s.env, p.command...)
			if err != nil {
				return err
			}
			if images, err := done(cost); err != nil || int(images) != a.rows {
				return cmp.Or(err, fmt.Errorf("%s did %.0f of %d rows", p.name, images, a.rows))
			}
			if p.bytes, err = s.weighVersions(ctx); err != nil {
				return err
			}
			p.costs = append(p.costs, cost)
		}
	}
	var ours process.Cost
	for i, p := range programs {
		cost := slices.SortedFunc(slices.Values(p.costs), func(a, b process.Cost) int { return cmp.Compare(a.CPU, b.CPU) })[rounds/2]
		if i == 0 {
			ours = cost
		}
		rows := float64(a.rows)
		out.add("%s\t%s\t%s\t%.1f\t%.1f\t%d\t%.2fx\t%.3fx", a.name, latency, p.name, 1000*cost.CPU.Seconds()/rows, rows/cost.Wall.Seconds(),
			cost.PeakMemory/1e6, cost.CPU.Seconds()/ours.CPU.Seconds(), float64(programs[0].bytes)/float64(p.bytes))
	}
	return nil
}

// weighVersions weighs a sample that both programs have just written: the rows whose ids start with 1.
func (s *site) weighVersions(ctx context.Context) (bytes int64, _ error) {
	var files []string
	if err := s.sql.QueryRow(ctx, "SELECT array_agg(DISTINCT file) FROM images").Scan(&files); err != nil {
		return 0, err
	}
	listing, err := s.bucket.Client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &s.bucket.Name, Prefix: aws.String("versions/1")})
	if err != nil {
		return 0, err
	}
	for _, object := range listing.Contents {
		if slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(*object.Key, "_"+file) }) {
			bytes += *object.Size
		}
	}
	return bytes, nil
}
