// Command bench times reprint and its peers as whole processes on the same files.
// Run it from the repository's root, after building bin/reprint:
//
//	go run ./bench [FLAG...] [FOLDER...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

type settings struct {
	breadth bool
	only    *regexp.Regexp
	peers   []peer
	runs    int
	work    time.Duration
	chart   string
}

func main() {
	log.SetFlags(0)
	s := settings{only: regexp.MustCompile("")}
	flag.BoolVar(&s.breadth, "breadth", false, "time each feature, through the CLI and through imageops")
	flag.Func("case", "run only the cases whose names match this `pattern`", func(pattern string) (err error) {
		s.only, err = regexp.Compile(pattern)
		return err
	})
	flag.Func("peer", "compare with this `peer` only (may be repeated)", func(name string) error {
		s.peers = append(s.peers, peer(name))
		if !slices.Contains([]peer{libvips, sharp, imaging}, peer(name)) {
			return errors.New("the peers are libvips, sharp and imaging")
		}
		return nil
	})
	flag.IntVar(&s.runs, "runs", 1, "rounds of every program; the run with the median CPU time is shown")
	flag.DurationVar(&s.work, "work", 2*time.Second, "repeat the originals until they cost reprint about this much CPU")
	flag.StringVar(&s.chart, "chart", "", "also draw the results in this SVG `file`")
	flag.Parse()
	if err := s.run(flag.Args()); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (s settings) run(folders []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cases, err := s.cases(ctx, folders)
	if err != nil {
		return err
	}
	needed := []peer{api}
	for _, c := range cases {
		needed = append(needed, c.peers...)
	}
	slices.Sort(needed)
	for _, p := range slices.Compact(needed) {
		if err := p.build(ctx); err != nil {
			return err
		}
	}
	heading, rows := standardHeading, standardRows
	if s.breadth {
		heading, rows = breadthHeading, breadthRows
	}
	scratch, err := os.MkdirTemp("", "reprint-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fmt.Print(heading)
	var outcomes []outcome
	for i, c := range cases {
		o, err := s.runCase(ctx, c, filepath.Join(scratch, strconv.Itoa(i)))
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Print(rows(o))
		outcomes = append(outcomes, o)
	}
	if s.chart == "" {
		return nil
	}
	return os.WriteFile(s.chart, chart(outcomes), 0o644)
}

// cases gives the chosen cases, each with the chosen peers.
func (s settings) cases(ctx context.Context, folders []string) (chosen []benchCase, err error) {
	all := folderCases(folders)
	if len(folders) == 0 {
		made, err := madeInputs(ctx)
		if err != nil {
			return nil, err
		}
		if all = standardCases(made); s.breadth {
			all = breadthCases(made)
		}
	}
	for _, c := range all {
		c.peers = slices.DeleteFunc(slices.Clone(c.peers), func(p peer) bool { return s.peers != nil && !slices.Contains(s.peers, p) })
		if s.only.MatchString(c.name) && len(c.peers) > 0 {
			chosen = append(chosen, c)
		}
	}
	if chosen == nil {
		return nil, errors.New("no case matches -case and -peer")
	}
	return chosen, nil
}

// outcome is the median run of each program in a case.
type outcome struct {
	benchCase
	results map[peer]result
}

func (s settings) runCase(ctx context.Context, c benchCase, scratch string) (outcome, error) {
	in, err := stage(ctx, c, scratch, s.work)
	if err != nil {
		return outcome{}, err
	}
	programs := c.programs()
	// Programs take turns, so that a change in the machine's speed touches them all.
	runs := make(map[peer][]result)
	for round := range max(s.runs, 1) {
		for _, p := range programs {
			r, err := measure(ctx, p, in, c.sizes, filepath.Join(scratch, fmt.Sprint(p, round)))
			if err != nil {
				return outcome{}, err
			}
			runs[p] = append(runs[p], r)
		}
	}
	o := outcome{c, make(map[peer]result)}
	for p, results := range runs {
		o.results[p] = median(results)
	}
	return o, emptyFiles(scratch)
}
