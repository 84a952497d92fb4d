// Command bench times reprint and its peers as whole processes on the same files.
// Run it from the repository's root, after building bin/reprint:
//
//	go run ./bench [-peer sharp] [-runs 3] [FOLDER...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	var names []string
	flag.Func("peer", "compare with this peer only (may be repeated)", func(name string) error {
		if len(peers([]string{name})) == 1 {
			return fmt.Errorf("there is no peer %q", name)
		}
		names = append(names, name)
		return nil
	})
	runs := flag.Int("runs", 1, "rounds of every program; the run with the median CPU time is shown")
	flag.Parse()
	if err := run(cases(flag.Args()), peers(names), max(*runs, 1)); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(cases []benchCase, peers []peer, runs int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, p := range peers {
		if p.setup == nil {
			continue
		}
		if _, err := execute(ctx, p.setup); err != nil {
			return err
		}
	}
	for _, c := range cases {
		if err := runCase(ctx, c, peers, runs); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func runCase(ctx context.Context, c benchCase, peers []peer, runs int) error {
	scratch, err := os.MkdirTemp("", "reprint-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // Only a temporary folder.
	in, err := stage(c.folder, filepath.Join(scratch, "originals"))
	if err != nil {
		return err
	}
	// Programs take turns, so that a change in the machine's speed touches them all.
	results := make([][]result, len(peers))
	for range runs {
		for i, p := range peers {
			r, err := measure(ctx, p, in, c.sizes, filepath.Join(scratch, "versions"))
			if err != nil {
				return err
			}
			results[i] = append(results[i], r)
		}
	}
	return report(os.Stdout, c, in, results)
}
