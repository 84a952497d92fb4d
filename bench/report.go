package main

import (
	"fmt"
	"strings"
)

// The tables are Markdown. A speed is reprint's images per CPU-second over the peer's, and a size its bytes over the peer's.
// The CLI is compared as a whole process, and the API without Node's start.
const (
	standardHeading = "" +
		"| Case           | Files | Program  | CPU s | CPU ms/image | Wall s | Peak MB | Output MB | CLI speed | API speed |  Size |\n" +
		"|----------------|------:|----------|------:|-------------:|-------:|--------:|----------:|----------:|----------:|------:|\n"
	breadthHeading = "" +
		"| Case                   | Peer    | Peer ms | CLI ms | API ms | CLI speed | API speed |  Size |\n" +
		"|------------------------|---------|--------:|-------:|-------:|----------:|----------:|------:|\n"
)

func standardRows(o outcome) string {
	var text strings.Builder
	ours := o.results[reprint]
	for _, p := range o.programs() {
		r := o.results[p]
		var name, files, cliSpeed, apiSpeed, size string
		if p == reprint {
			name, files = o.name, fmt.Sprint(r.files)
		} else if p != api {
			cliSpeed, apiSpeed, size = times(r.CPU, ours.CPU), times(r.working(), o.results[api].working()), times(ours.bytes, r.bytes)
		}
		fmt.Fprintf(&text, "| %-14s | %5s | %-8s | %5.2f | %12.1f | %6.2f | %7.0f | %9.2f | %9s | %9s | %5s |\n",
			name, files, p, r.CPU.Seconds(), r.perImage(), r.Wall.Seconds(), float64(r.PeakMemory)/1e6, float64(r.bytes)/1e6, cliSpeed, apiSpeed, size)
	}
	return text.String()
}

func breadthRows(o outcome) string {
	cli, library, other := o.results[reprint], o.results[api], o.results[o.peers[0]]
	return fmt.Sprintf("| %-22s | %-7s | %7.1f | %6.1f | %6.1f | %9s | %9s | %5s |\n",
		o.name, o.peers[0], other.perImage(), cli.perImage(), 1000*library.working().Seconds()/float64(library.files),
		times(other.CPU, cli.CPU), times(other.working(), library.working()), times(cli.bytes, other.bytes))
}

func times[N ~int64](a, b N) string { return fmt.Sprintf("%.2fx", float64(a)/float64(b)) }
