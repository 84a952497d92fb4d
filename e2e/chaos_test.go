package e2e

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

var (
	long      = flag.Bool("long", false, "run the long forms of the tests")
	faultSeed = flag.Uint64("fault-seed", 1, "seed of the moments of the kills")
)

func TestFaultsLeaveTheSameBytesAsAnUndisturbedRun(t *testing.T) {
	t.Parallel()
	kills, rows := 6, 120
	if *long {
		kills, rows = 200, 2000
	}
	server := testenv.OwnPostgres(t)
	calm, s := newSite(t, rows), newSiteOn(t, rows, server.URL, testenv.S3OverHTTPS(t))
	for _, each := range []*site{calm, s} {
		each.bucket.Put(originalKey(7), []byte("not a picture"))
	}
	calm.job(3, "run")

	random := rand.New(rand.NewPCG(*faultSeed, 0))
	s.proxy.SetFaults(faultproxy.Faults{Fail: 0.1, Cut: 0.03})
	// Rows are let through a few at a time, so that on any machine every kill meets unfinished work.
	for kill := range kills {
		s.hold(uploadsAfter((kill + 1) * rows / (kills + 1)))
		uploaded, p := s.proxy.Total(http.MethodPut), s.startJob("run")
		if kill%4 != 3 { // The others may die as they start or resume.
			p.await("upload", func() bool { return s.proxy.Total(http.MethodPut) > uploaded })
		}
		// A run refuses to start without its servers, so these come once it has.
		switch kill % 48 {
		case 1:
			p.awaitLog("resuming")
			s.proxy.SetOutage(true)
			p.awaitLog("S3 is unavailable")
			s.proxy.SetOutage(false)
		case 2:
			p.awaitLog("resuming")
			server.Restart()
		}
		time.Sleep(time.Duration(random.Float64() * random.Float64() * float64(2500*time.Millisecond)))
		p.kill()
	}
	s.proxy.SetHook(nil)
	saved := s.status().Rows
	s.job(3, "run")

	wantSameFiles(t, s.objects(), calm.objects())
	s.wantFailures("7 unsupported")
	t.Logf("%d kills, with %d rows saved by the last; %d upload attempts for %d versions", kills, saved, s.proxy.Total(http.MethodPut), 2*(rows-1))
}
