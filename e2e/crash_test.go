package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// states are the flags that keep a site's state in each kind of database.
func states() map[string][]string {
	return map[string][]string{"postgres": nil, "sqlite": {"--state", "state.db"}}
}

func TestAKilledRunRepeatsOnlyWhatWasInFlight(t *testing.T) {
	t.Parallel()
	for name, state := range states() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, 30)
			// Row 2 is the slow image that would hold a low-water mark back.
			s.hold(func(method string, row int) bool { return method == http.MethodPut && (row == 2 || row > 25) })
			p := s.startJob("run", state...)
			s.awaitSaved(p, 24, state...)
			p.kill()
			if status := s.status(state...); status.State != "stopped" || status.Rows != 24 || status.Total != 30 {
				t.Errorf("the status is %+v", status)
			}
			s.proxy.SetHook(nil)
			s.proxy.ResetCounts()
			s.job(0, "run", state...).counted(counts{Done: 6}).says("resuming after 24 rows")
			s.wantComplete()
			s.wantWritten(versionKeys(2, 2), versionKeys(26, 30))
		})
	}
}

func TestARowWithOnlySomeVersionsStoredIsNotDone(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.hold(func(method string, row int) bool {
		return method == http.MethodPut && row == 2 && s.proxy.Count(method, versionKey(2, "large"))+s.proxy.Count(method, versionKey(2, "thumb")) > 1
	})
	p := s.startJob("run")
	s.awaitSaved(p, 2)
	p.await("store one version of row 2", func() bool { return len(s.bucket.Keys()) == 8 })
	p.kill()
	s.proxy.SetHook(nil)
	s.job(0, "run").counted(counts{Done: 1})
	s.wantComplete()
}

func TestTheFirstSignalDrainsAndSaves(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, 20)
			held := s.hold(uploads)
			p := s.startJob("run", "--download-workers=1", "--process-workers=1", "--upload-workers=1")
			p.await("upload", held.holding)
			p.signal(signal)
			p.awaitLog("finishing the images under way")
			held.open()
			first := decode[counts](p.wait(130).says("Interrupted", "same command"))
			if first.Done == 0 || first.Done == 20 || s.proxy.Total(http.MethodPut) != 2*first.Done {
				t.Errorf("drained with %+v after %d uploads", first, s.proxy.Total(http.MethodPut))
			}
			s.job(0, "run").counted(counts{Done: 20 - first.Done})
			s.wantComplete()
		})
	}
}

func TestTheSecondSignalStopsAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	held := s.hold(uploads)
	p := s.startJob("run")
	p.await("upload", held.holding)
	p.signal(os.Interrupt)
	p.awaitLog("interrupt again")
	time.Sleep(50 * time.Millisecond) // Any sooner, and it passes for an echo of the first.
	p.signal(os.Interrupt)
	if r := p.wait(130); strings.Contains(r.stderr, "Interrupted after") {
		t.Errorf("it waited for the drain to end:\n%s", r.stderr)
	}
	s.proxy.SetHook(nil)
	s.job(0, "run").counted(counts{Done: 3})
	s.wantComplete()
}

func TestASecondProcessIsRefusedWhileStatusWorks(t *testing.T) {
	t.Parallel()
	for name, state := range states() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, 3)
			if status := s.status(state...); status.State != "not started" {
				t.Errorf("before the run, the status is %+v", status)
			}
			held := s.hold(uploadsAfter(2))
			p := s.startJob("run", state...)
			s.awaitSaved(p, 2, state...)
			host, err := os.Hostname()
			must(t, err)
			s.job(1, "run", state...).says(fmt.Sprintf("process %d on %s", p.cmd.Process.Pid, host))
			s.run(0, append([]string{"status", "job.yaml"}, state...)...).says("running", "2 of 3", fmt.Sprint(p.cmd.Process.Pid))
			held.open()
			p.wait(0).counted(counts{Done: 3})
			if status := s.status(state...); status.State != "finished" || len(status.Workers) > 0 {
				t.Errorf("after the run, the status is %+v", status)
			}
		})
	}
}

// The kernel kills a process at its limit of CPU time, as it would one that ran out of memory.
func TestAnImageThatKillsTheProcessIsFoundAndRecorded(t *testing.T) {
	t.Parallel()
	s := newSite(t, 6)
	s.extend("limits: {" + allowEndless + "}")
	s.bucket.Put(originalKey(3), endlessJPEG())
	limited := func() *process { return s.startProgram("sh", "-c", "ulimit -t 2 && exec reprint run job.yaml") }
	for range 4 { // One death raises the alarm, and three convict.
		limited().wait(killed)
	}
	limited().wait(3).says("died 3 times")
	s.wantFailures("3 crash")

	s.bucket.Put(originalKey(3), photo(3))
	s.job(0, "retry").counted(counts{Done: 1})
	s.wantComplete()
}
