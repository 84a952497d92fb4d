package report

import (
	"context"
	"slices"
	"time"

	"github.com/reprint/reprint/db"
)

// Stage is how far a run or a job has come.
type Stage string

// The stages. A waiting run has passed no row, and a stopped one resumes where it was.
// A job is partly finished if all its shards that the state knows are finished.
const (
	NotStarted     Stage = "not started"
	Running        Stage = "running"
	Stopped        Stage = "stopped"
	Waiting        Stage = "waiting"
	PartlyFinished Stage = "partly finished"
	Finished       Stage = "finished"
)

// ratePeriods is how many whole periods of activity the rate is taken from.
const ratePeriods = 6

// Status is a job's state at one moment. Its own figures are those of the main run, over all shards.
type Status struct {
	State Stage `json:"state"`
	Progress
	// PerSecond and SecondsLeft are known only while it runs.
	PerSecond   float64         `json:"per_second,omitempty"`
	SecondsLeft int64           `json:"seconds_left,omitempty"`
	Runs        []RunStatus     `json:"runs"`
	Workers     []Worker        `json:"workers"`
	Failures    []db.CauseCount `json:"failures"`
	// MissingShards have not run, or not since the count of shards last fell.
	MissingShards []int         `json:"missing_shards,omitempty"`
	Activity      []db.Activity `json:"-"`
}

// Progress is the work of a pass. Total is -1 until the rows are counted.
type Progress struct {
	Rows  int64 `json:"rows"`
	Total int64 `json:"total"`
	db.Counts
}

// RunStatus is one checkpoint: the main run, a shard's, or one that flags narrowed.
type RunStatus struct {
	Flags   string    `json:"flags"`
	Shard   int       `json:"shard,omitempty"`
	Shards  int       `json:"shards,omitempty"`
	State   Stage     `json:"state"`
	Started time.Time `json:"started_at"`
	Progress
}

// Worker is a process on the job. One that is not alive died, and has not been replaced yet.
type Worker struct {
	Host    string    `json:"host"`
	PID     int       `json:"pid"`
	Alive   bool      `json:"alive"`
	Started time.Time `json:"started_at"`
	Seen    time.Time `json:"seen_at"`
	Ranges  int       `json:"ranges"`
	db.Counts
}

// ReadStatus reads a job's state, which may be nil where nothing has run.
func ReadStatus(ctx context.Context, state *db.State) (*Status, error) {
	s := &Status{State: NotStarted, Runs: []RunStatus{}, Workers: []Worker{}, Failures: []db.CauseCount{}}
	if state == nil {
		return s, nil
	}
	runs, err := state.Runs(ctx)
	if err != nil {
		return nil, err
	}
	holders, err := state.Holders(ctx)
	if err != nil {
		return nil, err
	}
	causes, err := state.Causes(ctx, 0)
	if err != nil {
		return nil, err
	}
	if s.Activity, err = state.Activity(ctx); err != nil {
		return nil, err
	}
	s.Failures = append(s.Failures, causes...)
	working := s.addWorkers(holders, runs)
	for _, run := range runs {
		if run.Pass > 0 {
			s.Runs = append(s.Runs, runStatus(run, working))
		}
	}
	s.sum()
	if len(working) > 0 {
		s.State = Running
		s.estimate()
	}
	return s, nil
}

// addWorkers returns the tokens of those that are alive.
func (s *Status) addWorkers(holders []db.Holder, runs []db.Run) map[string]bool {
	held := map[string]int{}
	for _, run := range runs {
		for _, r := range run.Ranges {
			if !r.Finished {
				held[r.Owner]++
			}
		}
	}
	working := map[string]bool{}
	for _, h := range holders {
		alive := h.Alive(db.SilenceLimit) && h.Silent < db.SilenceLimit
		s.Workers = append(s.Workers, Worker{Host: h.Host, PID: h.PID, Alive: alive, Started: h.Started, Seen: h.Seen, Ranges: held[h.Token], Counts: h.Counts})
		if alive {
			working[h.Token] = true
		}
	}
	return working
}

func runStatus(run db.Run, working map[string]bool) RunStatus {
	status := RunStatus{
		Flags: run.Scope, Shard: run.Shard, Shards: run.Shards, State: Stopped, Started: run.Started,
		Rows: run.Passed(), Total: run.Total, Counts: run.Counts(),
	}
	switch {
	case run.Finished:
		status.State, status.Total = Finished, status.Rows
	case slices.ContainsFunc(run.Ranges, func(r db.Range) bool { return working[r.Owner] }):
		status.State = Running
	case status.Rows == 0:
		status.State = Waiting
	}
	return status
}

// sum adds up the main runs that make the job's latest division: the whole, or its shards.
func (s *Status) sum() {
	mains := slices.DeleteFunc(slices.Clone(s.Runs), func(run RunStatus) bool { return run.Flags != "" })
	if len(mains) == 0 {
		return
	}
	shards := slices.MaxFunc(mains, func(a, b RunStatus) int { return a.Started.Compare(b.Started) }).Shards
	s.State = Finished
	for shard := min(1, shards); shard <= shards; shard++ {
		// A shard of fewer holds all the rows that it would hold of more.
		i := slices.IndexFunc(mains, func(run RunStatus) bool { return run.Shard == shard && run.Shards <= shards })
		if i < 0 {
			s.MissingShards = append(s.MissingShards, shard)
			continue
		}
		run := mains[i]
		if run.State != Finished {
			s.State = Stopped
		}
		s.Rows += run.Rows
		s.Add(run.Counts)
		if run.Total < 0 || s.Total < 0 {
			s.Total = -1
		} else {
			s.Total += run.Total
		}
	}
	switch {
	case s.State == Stopped && s.Rows == 0:
		s.State = Waiting
	case s.State == Finished && len(s.MissingShards) > 0:
		s.State = PartlyFinished
	}
}

// estimate leaves out the last period, which is still being filled.
func (s *Status) estimate() {
	if len(s.Activity) < 2 {
		return
	}
	last := len(s.Activity) - 1
	recent := s.Activity[max(0, last-ratePeriods):last]
	var images int64
	for _, a := range recent {
		images += a.Done + a.Failed + a.Skipped
	}
	s.PerSecond = float64(images) / s.Activity[last].Period.Sub(recent[0].Period).Seconds()
	if s.PerSecond > 0 && s.Total > s.Rows {
		s.SecondsLeft = int64(float64(s.Total-s.Rows) / s.PerSecond)
	}
}
