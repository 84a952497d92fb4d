package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"testing"
	"time"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

func TestAnS3OutageIsWaitedOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, 8)
	held := s.hold(uploadsAfter(4))
	p := s.startJob("run")
	p.await("upload", held.holding)
	s.proxy.SetOutage(true)
	p.awaitLog("S3 is unavailable")
	held.open()
	s.proxy.SetOutage(false)
	p.wait(0).counted(counts{Done: 8}).says("S3 is back")
	s.wantComplete()
}

func TestAPostgresOutagePausesTheRun(t *testing.T) {
	t.Parallel()
	const rows, latency = 60, 200 * time.Millisecond
	server := testenv.OwnPostgres(t)
	s := newSiteOn(t, rows, server.URL, testenv.S3(t))
	downloads := func() (n int) {
		for id := 1; id <= rows; id++ {
			n += s.proxy.Count(http.MethodGet, originalKey(id))
		}
		return n
	}
	s.proxy.SetFaults(faultproxy.Faults{Latency: latency})
	p := s.startJob("run", "--download-workers=1")
	p.await("download", func() bool { return downloads() > 0 })
	server.Stop()
	before := downloads()
	p.awaitLog("Postgres is unavailable")
	for seen := 0; seen != downloads(); time.Sleep(5 * latency) {
		seen = downloads()
	}
	// A slow machine only lowers this figure.
	const twoSeconds, queued = int(2 * time.Second / latency), 20
	if unsaved := downloads() - before; unsaved > twoSeconds+queued {
		t.Errorf("%d more rows began while nothing could be saved", unsaved)
	}
	s.proxy.SetFaults(faultproxy.Faults{})
	server.Start()
	p.wait(0).counted(counts{Done: rows}).says("Postgres is back")
	s.wantComplete()
}

// Each of these strikes once four of eight rows are saved. None may cost the checkpoint or blame an image.
func TestLastingTroubleStopsTheRunAndFailsNoImage(t *testing.T) {
	t.Parallel()
	refusal := func(status int, code string) func(*site) {
		return func(s *site) { s.refuse(status, code, func(string, int) bool { return true }) }
	}
	cases := map[string]struct {
		strike func(*site)
		limits string
		says   string
	}{
		"S3 stays away":       {func(s *site) { s.proxy.SetOutage(true) }, "outage: 1s", "S3 has been unavailable"},
		"S3 keeps failing":    {refusal(http.StatusInternalServerError, "InternalError"), "outage: 1s", "S3 has been unavailable"},
		"credentials expire":  {refusal(http.StatusBadRequest, "ExpiredToken"), "", "credentials have expired"},
		"the key is revoked":  {refusal(http.StatusForbidden, "InvalidAccessKeyId"), "", "rejects the credentials"},
		"the bucket is full":  {refusal(http.StatusInsufficientStorage, "XMinioStorageFull"), "", "is full"},
		"the bucket vanishes": {refusal(http.StatusNotFound, "NoSuchBucket"), "", "does not exist"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, 8)
			s.extend("limits: {" + c.limits + "}")
			held := s.hold(func(method string, row int) bool {
				return method == http.MethodGet && row > 4
			})
			p := s.startJob("run")
			s.awaitSaved(p, 4)
			c.strike(s)
			held.open()
			p.wait(1).counted(counts{Done: 4}).says(c.says)
			s.proxy.SetOutage(false)
			s.proxy.SetHook(nil)
			s.job(0, "run").counted(counts{Done: 4})
			s.wantComplete()
		})
	}
}

func TestADeletedBucketStopsTheRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, 30)
	held := s.hold(uploads)
	p := s.startJob("run", "--download-workers=1", "--upload-workers=1")
	p.await("upload", held.holding)
	s.proxy.SetOutage(true) // so that no request sees the bucket half emptied
	s.bucket.Remove()
	held.open()
	s.proxy.SetOutage(false)
	p.wait(1).counted(counts{}).says(s.bucket.Name + " does not exist")
	s.wantFailures()
}

func TestPostgresThatStaysAwayStopsTheRun(t *testing.T) {
	t.Parallel()
	server := testenv.OwnPostgres(t)
	s := newSiteOn(t, 8, server.URL, testenv.S3(t))
	s.extend("limits: {outage: 1s}")
	s.hold(uploadsAfter(4))
	p := s.startJob("run")
	s.awaitSaved(p, 4)
	server.Stop()
	p.wait(1).says("Postgres has been unavailable")
	server.Start()
	s.proxy.SetHook(nil)
	s.job(0, "run").counted(counts{Done: 4})
	s.wantComplete()
}

// The disk is a small file system that only the script can see. The state is on it too.
func TestAFullDiskStopsTheRun(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	if said, err := exec.CommandContext(t.Context(), "unshare", "-rm", "mount", "-t", "tmpfs", "none", sh.dir).CombinedOutput(); err != nil {
		t.Skipf("this system does not let a user mount a private file system: %v %s", err, said)
	}
	for i := range 60 {
		sh.write(fmt.Sprintf("photos/%d.jpg", i), photo(i))
	}
	sh.write("job.yaml", []byte("{from: photos, to: disk/out, versions: {large: 'fit:400x400'}}"))
	sh.startProgram("unshare", "-rm", "sh", "-exc", `mkdir disk; mount -t tmpfs -o size=256k none disk
		reprint run job.yaml || echo "stopped with $?"
		mount -t tmpfs -o remount,size=8m none disk
		reprint failures job.yaml
		reprint run job.yaml
		reprint verify job.yaml --deep`).wait(0).says("is full", "stopped with 1", "No failures.", "Checked 60 versions")
}
