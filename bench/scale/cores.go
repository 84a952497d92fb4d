package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprint/reprint/bench/internal/process"
)

// cores runs from folder to folder, held by taskset to one CPU and then to two.
func cores(rounds int) func(context.Context, *site, *table) error {
	return func(ctx context.Context, s *site, out *table) error {
		for _, a := range albums() {
			from, to := filepath.Join(s.dir, a.name), filepath.Join(s.dir, "versions")
			if err := a.link(from); err != nil {
				return err
			}
			var rates [2][]float64
			for range rounds {
				for i, cpus := range []string{"0", "0,1"} {
					cost, err := process.Run(ctx, nil, slices.Concat([]string{"taskset", "-c", cpus, reprint, "run", "--json", "--from", from, "--to", to}, listingRecipe())...)
					if err != nil {
						return err
					}
					images, err := done(cost)
					if err == nil {
						err = os.RemoveAll(to)
					}
					if err != nil {
						return err
					}
					rates[i] = append(rates[i], images/cost.Wall.Seconds())
				}
			}
			one, two := median(rates[0]), median(rates[1])
			out.add("%s\t%.1f\t%.1f\t%.2fx", a.name, one, two, two/one)
		}
		return nil
	}
}

// link fills a folder with as many files as the album has rows, twice over.
func (a album) link(folder string) error {
	paths, err := a.paths()
	if err == nil {
		err = os.Mkdir(folder, 0o750)
	}
	for i := 0; i < 2*a.rows && err == nil; i++ {
		name := filepath.Join(folder, fmt.Sprintf("%d.jpg", i))
		if i >= len(paths) {
			err = os.Link(filepath.Join(folder, fmt.Sprintf("%d.jpg", i%len(paths))), name)
			continue
		}
		var data []byte
		if data, err = os.ReadFile(paths[i]); err == nil {
			err = os.WriteFile(name, data, 0o600)
		}
	}
	return err
}
