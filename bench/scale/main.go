// Command scale times the whole pipeline on real Postgres and MinIO, and prints one table for each suite named.
// Run it from the repository's root with make bench-scale, which builds bin/reprint:
//
//	go run ./bench/scale [pipeline] [cores] [rows] [commands] [workers] [load] [takeover] [tuning]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"text/tabwriter"
)

const reprint = "bin/reprint"

// suite fills a table from a site that has no rows yet.
type suite struct {
	name, heading string
	run           func(ctx context.Context, s *site, out *table) error
}

func suites(rows, rounds int) []suite {
	return []suite{
		{"pipeline", "photographs\tadded latency\tprogram\tCPU ms/image\timages/s\tpeak MB\treprint's images/CPU-s\treprint's bytes", beside(rounds)},
		{"cores", "photographs\tone core, images/s\ttwo cores, images/s\tratio", cores(rounds)},
		{"rows", "rows\tstep\twall s\trows/s\tCPU µs/row\tpeak MB", manyRows(rows)},
		{"commands", "rows\tcommand\twall s\tpeak MB", commands(rows)},
		{"workers", "workers\twall s\timages/s\tratio", workers},
		{"load", "rows\ttransactions/s a worker\tserver ms/s a worker\tWAL kB/s a worker\tconnections a worker", postgresLoad(rows)},
		{"takeover", "the worker was\tseconds until its ranges moved on", takeover},
		{"tuning", "added latency\tworkers\timages/s\tshare of the best fixed", tuning(rounds)},
	}
}

func main() {
	log.SetFlags(0)
	rows := flag.Int("rows", 2_700_000, "the larger table of the suites rows and commands; the smaller has a tenth")
	rounds := flag.Int("rounds", 3, "runs of each short measurement, of which the median is shown")
	step := flag.String(stepFlag, "", "for the suite rows, which runs each step in a process of its own")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *step != "" {
		err = runStep(ctx, *step, flag.Arg(0), int64(*rows))
	} else {
		err = run(ctx, suites(*rows, *rounds), flag.Args())
	}
	if stop(); err != nil {
		log.Fatal("scale: ", err)
	}
}

func run(ctx context.Context, all []suite, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(all, func(s suite) bool { return s.name == name }) {
			return fmt.Errorf("there is no suite %q", name)
		}
	}
	for _, one := range all {
		if len(names) > 0 && !slices.Contains(names, one.name) {
			continue
		}
		out := &table{}
		out.add("\n%s\n%s", one.name, one.heading)
		err := withSite(ctx, func(s *site) error { return one.run(ctx, s, out) })
		out.print()
		if err != nil {
			return fmt.Errorf("%s: %w", one.name, err)
		}
	}
	return nil
}

type table struct{ text strings.Builder }

func (t *table) add(format string, args ...any) { fmt.Fprintf(&t.text, format+"\n", args...) }

func (t *table) print() {
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprint(columns, t.text.String())
	_ = columns.Flush()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
