package e2e

import (
	"fmt"
	"slices"
	"time"
)

// jobStatus is what status --json prints.
type jobStatus struct {
	State       string
	Rows, Total int
	Workers     []struct {
		PID   int
		Alive bool
	}
}

func (s *shell) status(flags ...string) jobStatus {
	s.t.Helper()
	return decode[jobStatus](s.job(0, "status", flags...))
}

// awaitSaved returns once the checkpoint covers some number of rows.
func (s *shell) awaitSaved(p *process, rows int, flags ...string) {
	s.t.Helper()
	p.await(fmt.Sprint("save ", rows, " rows"), func() bool {
		time.Sleep(250 * time.Millisecond) // Each look starts a process.
		return s.status(flags...).Rows >= rows
	})
}

type failure struct{ ID, Original, Cause, Reason string }

func (s *shell) failures(flags ...string) []failure {
	s.t.Helper()
	return decode[struct{ Failures []failure }](s.job(0, "failures", flags...)).Failures
}

// wantFailures checks all recorded failures, each written as "id cause".
func (s *shell) wantFailures(want ...string) {
	s.t.Helper()
	var got []string
	for _, f := range s.failures() {
		got = append(got, f.ID+" "+f.Cause)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.t.Errorf("the failures are %+v, want %q", s.failures(), want)
	}
}
