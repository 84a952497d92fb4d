package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/pipeline"
)

// Originals says what would become of the run's originals, scaled up from the sample.
type Originals struct {
	Make int64 `json:"make"`
	Skip int64 `json:"skip"`
	Fail int64 `json:"fail"`
	// Found of the Sampled originals exist. These two are not scaled.
	Found   int `json:"found_in_sample"`
	Sampled int `json:"in_sample"`
}

// VersionSummary says what would become of one version, scaled up from the sample.
type VersionSummary struct {
	Name    string `json:"name"`
	Recipe  string `json:"recipe"`
	Create  int64  `json:"create"`
	Replace int64  `json:"replace"`
	Keep    int64  `json:"keep"`
	// CurrentBytes and NewBytes are the mean size of a file, and 0 if the sample has none.
	CurrentBytes int64 `json:"current_mean_bytes"`
	NewBytes     int64 `json:"new_mean_bytes"`
}

// Estimate is what the run would take on this machine.
type Estimate struct {
	// SecondsAtBest has the slowest stage at work without a pause, and SecondsAtPace
	// is the pace of the sample with its start and end. Neither can include uploads.
	SecondsAtBest float64 `json:"seconds_at_best"`
	SecondsAtPace float64 `json:"seconds_at_sample_pace"`
	// Bottleneck is what sets SecondsAtBest.
	Bottleneck     string  `json:"bottleneck,omitempty"`
	ProcessWorkers int     `json:"process_workers"`
	ProcessMillis  float64 `json:"process_ms_per_original"`

	DownloadBytes int64 `json:"download_bytes"`
	UploadBytes   int64 `json:"upload_bytes"`
	ReplacedBytes int64 `json:"replaced_bytes"`

	// These are the requests to S3. Lookups is a ceiling, since one listing often answers for many keys.
	Gets    int64 `json:"gets"`
	Puts    int64 `json:"puts"`
	Lookups int64 `json:"lookups"`
	// RequestDollars is their price, and TransferDollars that of downloading to a machine outside AWS.
	RequestDollars  float64 `json:"request_usd"`
	TransferDollars float64 `json:"transfer_usd_outside_aws"`
	Prices          Prices  `json:"prices"`
}

// Prices are in US dollars.
type Prices struct {
	Basis           string  `json:"basis"`
	PerThousandGets float64 `json:"get_per_1000"`
	PerThousandPuts float64 `json:"put_per_1000"`
	PerGigabyteOut  float64 `json:"transfer_per_gib"`
}

func awsPrices() Prices {
	return Prices{Basis: "S3 Standard in us-east-1", PerThousandGets: 0.0004, PerThousandPuts: 0.005, PerGigabyteOut: 0.09}
}

// mean is an average in the making.
type mean struct{ sum, count float64 }

func (m *mean) add(value int64) { m.sum, m.count = m.sum+float64(value), m.count+1 }

func (m mean) value() float64 { return m.sum / max(1, m.count) }

// tally is one version's share of the sample.
type tally struct {
	actions map[Action]float64
	// paired has the current files whose new ones were made, which compare like with like.
	current, paired, made mean
}

// sum scales the sample up to the whole run.
func (p planner) sum(plan *Plan, samples []*Sample, measured measurement) {
	scale := float64(plan.Rows) / float64(max(1, plan.LookedUp))
	scaled := func(n float64) int64 { return int64(math.Round(n * scale)) }
	// An original that was not tried is as likely to be sound as those that were.
	var sound mean
	for _, s := range where(samples, func(s *Sample) bool { return s.tried && s.Original != nil }) {
		if sound.count++; s.Problem == nil {
			sound.sum++
		}
	}
	tallies := map[string]*tally{}
	for _, v := range p.Versions {
		tallies[v.Name] = &tally{actions: map[Action]float64{}}
	}
	var made, skipped, fetched, asked, lookups, downloaded, replaced float64
	plan.Exact = int64(plan.LookedUp) == plan.Rows
	for _, s := range samples {
		chance := 1.0
		switch {
		case s.Problem != nil:
			plan.Failures = append(plan.Failures, *s.Problem)
		case !s.hasWork():
			skipped++
		case s.tried:
			made++
		default:
			chance, plan.Exact = sound.value(), false
			made += chance
		}
		isRead := s.tried || s.hasWork()
		if isRead {
			asked++
		}
		if s.Original != nil {
			if plan.Originals.Found++; isRead {
				fetched, downloaded = fetched+1, downloaded+float64(s.Original.Bytes)
			}
		}
		lookups += float64(s.lookups)
		for _, v := range s.Versions {
			replaced += tallies[v.Name].add(v, chance)
		}
	}
	plan.Processed, plan.Originals.Sampled = measured.images, len(samples)
	plan.Originals.Make, plan.Originals.Skip = scaled(made), scaled(skipped)
	plan.Originals.Fail = scaled(float64(len(samples)) - made - skipped)

	e := &plan.Estimate
	e.DownloadBytes, e.ReplacedBytes, e.Gets, e.Lookups = scaled(downloaded), scaled(replaced), scaled(asked), scaled(lookups)
	for _, v := range p.Versions {
		t := tallies[v.Name]
		summary := VersionSummary{
			Name: v.Name, Recipe: recipe(v),
			Create: scaled(t.actions[Create]), Replace: scaled(t.actions[Replace]), Keep: scaled(t.actions[Keep]),
			CurrentBytes: int64(cmp.Or(t.paired, t.current).value()), NewBytes: int64(t.made.value()),
		}
		plan.Versions = append(plan.Versions, summary)
		e.Puts += summary.Create + summary.Replace
		e.UploadBytes += scaled((t.actions[Create] + t.actions[Replace]) * t.made.value())
	}
	e.time(fetched*scale, measured, p.Catalog.Job.Limits)
	e.price(p.Catalog.Job)
}

// add returns the bytes that the version can be expected to replace.
func (t *tally) add(v *Version, chance float64) (replaced float64) {
	if v.Current != nil {
		t.current.add(v.Current.Bytes)
	}
	if v.New != nil {
		t.made.add(v.New.Bytes)
	}
	if v.New != nil && v.Current != nil {
		t.paired.add(v.Current.Bytes)
	}
	if v.Action != Keep || v.Current != nil {
		t.actions[v.Action] += chance
	}
	if v.Action == Replace {
		return chance * float64(v.Current.Bytes)
	}
	return 0
}

func (e *Estimate) time(originals float64, measured measurement, limits job.Limits) {
	e.ProcessWorkers = measured.config.Process
	if measured.images == 0 {
		return
	}
	type bound struct {
		name    string
		seconds float64
	}
	times := originals / float64(measured.images)
	downloads := cmp.Or(measured.config.Download.Max, pipeline.DefaultMaxTransfers)
	bounds := []bound{
		{"processing", times * measured.process.Seconds() / float64(e.ProcessWorkers)},
		{"download workers", times * measured.download.Seconds() / float64(downloads)},
	}
	if limits.RequestsPerSecond > 0 {
		bounds = append(bounds, bound{"the cap on requests", float64(e.Gets+e.Puts) / float64(limits.RequestsPerSecond)})
	}
	if limits.BytesPerSecond > 0 {
		bounds = append(bounds, bound{"the cap on bytes", float64(e.DownloadBytes+e.UploadBytes) / float64(limits.BytesPerSecond)})
	}
	slowest := slices.MaxFunc(bounds, func(a, b bound) int { return cmp.Compare(a.seconds, b.seconds) })
	e.Bottleneck, e.SecondsAtBest, e.SecondsAtPace = slowest.name, slowest.seconds, max(slowest.seconds, times*measured.wall.Seconds())
	e.ProcessMillis = 1000 * measured.process.Seconds() / float64(measured.images)
}

// price drops the requests that go to a folder, and prices the rest.
func (e *Estimate) price(j *job.Job) {
	e.Prices = awsPrices()
	if j.From.Bucket == "" {
		e.Gets = 0
	} else {
		e.TransferDollars = float64(e.DownloadBytes) / (1 << 30) * e.Prices.PerGigabyteOut
	}
	if j.To.Bucket == "" {
		e.Puts, e.Lookups = 0, 0
	}
	e.RequestDollars = (float64(e.Gets+e.Lookups)*e.Prices.PerThousandGets + float64(e.Puts)*e.Prices.PerThousandPuts) / 1000
}

// recipe is a version's options, as the job could spell them.
func recipe(v job.Version) string {
	return strings.ReplaceAll(strings.TrimPrefix(v.Recipe.Fingerprint(), "resize="), ",", ", ")
}
