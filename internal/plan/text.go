package plan

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/report"
)

// How many samples, and how many problems of each kind, the text lists.
const (
	samplesInText  = 3
	problemsInText = 5
)

// Fact is one figure of a plan in words, with what explains it.
type Fact struct{ Label, Value, Detail string }

// Facts are the plan's main figures, for the text and the page alike.
func (p *Plan) Facts() []Fact {
	rows := Fact{Label: "Rows", Value: humanize.Comma(p.Rows)}
	if p.RowsPassed > 0 {
		rows.Detail = "to go, after " + humanize.Comma(p.RowsPassed)
	} else if p.Originals.Sampled > 0 {
		rows.Detail = fmt.Sprintf("%d of %d sampled originals exist", p.Originals.Found, p.Originals.Sampled)
	}
	facts := []Fact{rows, {"To make", p.About(p.Originals.Make), fmt.Sprintf("originals; %s up to date, %s failing", p.About(p.Originals.Skip), p.About(p.Originals.Fail))}}
	e := p.Estimate
	if p.Originals.Make > 0 {
		facts = append(facts, e.timeFact())
		sources := "from " + report.Bytes(e.DownloadBytes) + " of originals"
		if e.ReplacedBytes > 0 {
			sources += ", in place of " + report.Bytes(e.ReplacedBytes)
		}
		facts = append(facts, Fact{"Bytes", report.Bytes(e.UploadBytes) + " to write", sources})
	}
	if e.Gets+e.Puts+e.Lookups > 0 {
		requests := fmt.Sprintf("%s GETs, %s PUTs", p.About(e.Gets), p.About(e.Puts))
		if e.Lookups > 0 {
			requests += fmt.Sprintf(", up to %s lookups", strings.TrimPrefix(p.About(e.Lookups), "~"))
		}
		if e.TransferDollars >= cent {
			requests += fmt.Sprintf("; %s more to download outside AWS", dollars(e.TransferDollars))
		}
		facts = append(facts, Fact{"Requests", dollars(e.RequestDollars), requests})
	}
	return facts
}

// About writes a count, cut to the two figures that a sample can give unless it is exact.
func (p *Plan) About(count int64) string {
	if p.Exact || count == 0 {
		return humanize.Comma(count)
	}
	if count == p.Rows { // The whole sample agreed, and rounding would seem to say otherwise.
		return "~" + humanize.Comma(count)
	}
	unit := math.Pow10(max(0, len(strconv.FormatInt(count, 10))-2))
	return "~" + humanize.Comma(int64(math.Round(float64(count)/unit)*unit))
}

// timeFact gives only a floor, since a plan cannot try an upload.
func (e Estimate) timeFact() Fact {
	best, pace := report.Duration(seconds(e.SecondsAtBest)), report.Duration(seconds(e.SecondsAtPace))
	detail := fmt.Sprintf("bound by %s; %.0f ms an original on each of %d workers here; uploads were not timed", e.Bottleneck, e.ProcessMillis, e.ProcessWorkers)
	if pace != best {
		detail = pace + " at the sample's own pace; " + detail
	}
	return Fact{"Time", "at least " + best, detail}
}

func seconds(n float64) time.Duration { return max(time.Second, time.Duration(n*float64(time.Second))) }

const cent = 0.01

func dollars(amount float64) string {
	if amount < cent {
		return "under $0.01"
	}
	return "$" + humanize.FormatFloat("#,###.##", amount)
}

// Basis says what the figures rest on.
func (p *Plan) Basis() string {
	if p.Rows == 0 {
		return "There are no rows to take. If you expected some, check from, the job's rows and any --ids."
	}
	text := fmt.Sprintf("Looked up all the rows, and processed %d of their originals.", p.Processed)
	if int64(p.LookedUp) < p.Rows {
		text = fmt.Sprintf("Looked up %d rows from all over the job, and processed %d of their originals.", p.LookedUp, p.Processed)
	}
	if !p.Exact {
		text += " Time, bytes and counts with ~ are scaled up from these, and a sample can miss what is rare."
	}
	if e := p.Estimate; e.RequestDollars > 0 {
		text += fmt.Sprintf(" Prices assumed (%s): $%g for 1,000 GETs or lookups, $%g for 1,000 PUTs, $%g a GiB out of AWS.",
			e.Prices.Basis, e.Prices.PerThousandGets, e.Prices.PerThousandPuts, e.Prices.PerGigabyteOut)
	}
	return text
}

// Notes are what else to know before a run.
func (p *Plan) Notes() []string {
	var notes []string
	if p.Follows != "" {
		notes = append(notes, strings.ToUpper(p.Follows[:1])+p.Follows[1:]+".")
	}
	if len(p.FailedBefore) > 0 {
		notes = append(notes, "Failures on record from earlier runs: "+report.Causes(p.FailedBefore)+".")
	}
	if p.WritesBack {
		notes = append(notes, "A run also executes the job's write_back statement for each row that it makes. The plan has not executed it.")
	}
	if p.LookedUp > 0 && p.Originals.Sampled == 0 {
		notes = append(notes, "Every sampled row has a blank file name. Check that rows.file names the right column.")
	}
	if p.Originals.Sampled > 0 && p.Originals.Found == 0 {
		notes = append(notes, "None of the sampled originals exists. Compare the keys below with a real one, and mend from or keys in the job file.")
	}
	return notes
}

func (c Conflicts) String() string {
	switch {
	case c.Proven:
		return "none between rows, which the key templates prove"
	case c.Count == 0 && !c.More:
		return "none, after checking the keys of every row"
	case c.More:
		return humanize.Comma(int64(c.Count)) + " or more in the whole job, which a run would leave alone and record as failed"
	}
	return humanize.Comma(int64(c.Count)) + " in the whole job, which a run would leave alone and record as failed"
}

// String describes a file, which may be nil.
func (f *File) String() string {
	switch {
	case f == nil:
		return "missing"
	case f.Image == nil:
		return report.Bytes(f.Bytes)
	}
	return fmt.Sprintf("%dx%d %s, %s", f.Width, f.Height, f.Format, report.Bytes(f.Bytes))
}

// MeanBytes writes a mean size, or a dash where the sample had no such file.
func MeanBytes(n int64) string {
	if n == 0 {
		return "-"
	}
	return report.Bytes(n)
}

// String is the plan as a person reads it.
func (p *Plan) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	line("From:\t%s", p.From)
	line("To:\t%s", p.To)
	for _, fact := range p.Facts() {
		if fact.Detail != "" {
			fact.Value += " (" + fact.Detail + ")"
		}
		line("%s:\t%s", fact.Label, fact.Value)
	}
	line("Conflicts:\t%s", p.Conflicts)
	for _, note := range p.Notes() {
		line("\n%s", note)
	}
	line("\nVERSION\tCREATE\tREPLACE\tKEEP\tSIZE NOW\tNEW SIZE\tRECIPE")
	for _, v := range p.Versions {
		line("%s\t%s\t%s\t%s\t%s\t%s\t%s", v.Name, p.About(v.Create), p.About(v.Replace), p.About(v.Keep), MeanBytes(v.CurrentBytes), MeanBytes(v.NewBytes), v.Recipe)
	}
	for _, s := range spread(p.Pictured(), samplesInText) {
		line("\n%q: %s", s.Key, s.Original)
		for _, v := range s.Versions {
			line("  %s\t%q\t%s", v.Action, v.Key, v.change())
		}
	}
	list := func(title string, problems []Problem, count int) {
		if count > 0 {
			line("\n%s:", title)
		}
		for _, problem := range problems[:min(len(problems), problemsInText)] {
			line("  %s: %s", problem.Cause, report.Line(problem.Failure()))
		}
		if count > problemsInText {
			line("  and %s more", humanize.Comma(int64(count-problemsInText)))
		}
	}
	list("Conflicts", p.Conflicts.First, p.Conflicts.Count)
	failures := p.OtherFailures()
	list("Would fail, in the sample", failures, len(failures))
	line("\n%s", strings.ReplaceAll(p.Basis(), ". ", ".\n"))
	for _, refusal := range p.Refusals {
		line("\nA run would refuse to start: %s", refusal)
	}
	_ = table.Flush() // A strings.Builder never fails.
	return text.String()
}

// OtherFailures are the sample's failures, less those that Conflicts counts.
func (p *Plan) OtherFailures() []Problem {
	return where(p.Failures, func(f Problem) bool { return f.Cause != string(catalog.Conflict) || p.Conflicts.Count == 0 })
}

func (v *Version) change() string {
	switch {
	case v.New == nil:
		return v.Current.String()
	case v.Current == nil:
		return v.New.String()
	}
	return v.Current.String() + " -> " + v.New.String()
}
