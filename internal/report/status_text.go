package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

// String is the status as a person reads it.
func (s *Status) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	line("State:\t%s", s.State)
	if s.Rows > 0 || s.Total != 0 {
		line("Rows:\t%s", s.Progress)
		line("Images:\t%s", Counts(s.Counts))
	}
	if s.PerSecond > 0 {
		line("Rate:\t%.1f a second", s.PerSecond)
	}
	if s.SecondsLeft > 0 {
		line("Time left:\t%s", time.Duration(s.SecondsLeft)*time.Second)
	}
	if len(s.Failures) > 0 {
		line("Failures:\t%s", Causes(s.Failures))
	}
	if len(s.MissingShards) > 0 {
		line("Not in this state:\tshard %s", strings.ReplaceAll(strings.Trim(fmt.Sprint(s.MissingShards), "[]"), " ", ", shard "))
	}
	if len(s.Runs) > 1 || (len(s.Runs) == 1 && s.Runs[0].Name() != mainRun) {
		line("\nRUN\tSTATE\tROWS\tFAILED\tSTARTED")
		for _, run := range s.Runs {
			line("%s\t%s\t%s\t%s\t%s", run.Name(), run.State, run.Progress, humanize.Comma(run.Failed), humanize.Time(run.Started))
		}
	}
	if len(s.Workers) > 0 {
		line("\nHOST\tPID\tSTATE\tRANGES\tDONE\tFAILED\tSKIPPED\tSTARTED")
	}
	for _, w := range s.Workers {
		state := "working"
		if !w.Alive {
			state = "last seen " + humanize.Time(w.Seen)
		}
		line("%s\t%d\t%s\t%d\t%s\t%s\t%s\t%s", w.Host, w.PID, state, w.Ranges,
			humanize.Comma(w.Done), humanize.Comma(w.Failed), humanize.Comma(w.Skipped), humanize.Time(w.Started))
	}
	_ = table.Flush() // A strings.Builder never fails.
	return text.String()
}

const mainRun = "main"

// Name is the flags that select the run.
func (r RunStatus) Name() string {
	switch {
	case r.Shard > 0:
		return strings.TrimSpace(fmt.Sprintf("--shard %d/%d %s", r.Shard, r.Shards, r.Flags))
	case r.Flags == "":
		return mainRun
	}
	return r.Flags
}

func (p Progress) String() string {
	if p.Total <= 0 {
		return humanize.Comma(p.Rows)
	}
	total := max(p.Total, p.Rows)
	return fmt.Sprintf("%s of %s (%d%%)", humanize.Comma(p.Rows), humanize.Comma(total), 100*p.Rows/total)
}
