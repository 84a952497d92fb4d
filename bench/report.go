package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// report prints a row for each peer's runs. The first peer is reprint.
func report(w io.Writer, c benchCase, in input, runs [][]result) error {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s: %d files", c.name, in.files())
	if in.copies > 1 {
		fmt.Fprintf(&text, " (%d originals, %d times each, so that start-up does not dominate)", in.originals, in.copies)
	}
	fmt.Fprintf(&text, "\n%s\n", strings.Join(c.sizes, " "))
	text.WriteString("\tCPU s\tCPU ms/image\twall s\tpeak MB\toutput MB\treprint's images/CPU-s\treprint's bytes\t\n")
	ours := median(runs[0])
	for _, results := range runs {
		r := median(results)
		fmt.Fprintf(&text, "%s\t%.2f\t%.1f\t%.2f\t%.0f\t%.2f\t%.2fx\t%.3fx\t\n",
			r.peer, r.cpu.Seconds(), 1000*r.cpu.Seconds()/float64(in.files()), r.wall.Seconds(),
			float64(r.peakMemory)/1e6, float64(r.output)/1e6,
			r.cpu.Seconds()/ours.cpu.Seconds(), float64(ours.output)/float64(r.output))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

func median(results []result) result {
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.cpu, b.cpu) })
	return results[len(results)/2]
}
