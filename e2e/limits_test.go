package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

func TestDefaultLimitsRefuseFromTheHeader(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.bucket.Put(originalKey(1), flatJPEG(16_001, 16_001, 1, 2))
	s.bucket.Put(originalKey(2), endlessJPEG())
	s.proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if r.Method != http.MethodGet || faultproxy.Key(r) != originalKey(3) {
			return faultproxy.Pass
		}
		w.Header().Set("Content-Length", "200000001") // The body never comes.
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		return faultproxy.Answered
	})
	s.job(3, "run").counted(counts{Done: 1, Failed: 3})
	s.wantFailures("1 too-large", "2 too-large", "3 too-large")
	s.run(0, "failures", "job.yaml").says("256 megapixels", "500000 scans", "200 MB")
}

func TestLimitsCanBeSet(t *testing.T) {
	t.Parallel()
	s := newSite(t, 5)
	s.bucket.Put(originalKey(1), flatJPEG(1024, 1024, 1, 2))
	s.bucket.Put(originalKey(2), flatJPEG(128, 128, 1, 6))
	s.bucket.Put(originalKey(3), append(photo(3), strings.Repeat("\x00", 50_000)...))
	s.bucket.Put(originalKey(4), film(t, 4))
	s.extend("limits: {megapixels: 1, scans: 5, file_size: 50kB, frames: 3}")
	s.job(3, "run")
	s.wantFailures("1 too-large", "2 too-large", "3 too-large", "4 too-large")
	s.edit("megapixels: 1, scans: 5, file_size: 50kB, frames: 3", "megapixels: 2, scans: 6, file_size: 60kB, frames: 4")
	s.job(0, "run").counted(counts{Done: 4, Skipped: 1})
}

func TestTheTimeLimitFreesTheOnlyWorker(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.bucket.Put(originalKey(1), endlessJPEG())
	s.extend("limits: {image_time: 3s, " + allowEndless + "}")
	s.job(3, "run", "--download-workers=1", "--process-workers=1").counted(counts{Done: 3, Failed: 1}).says("limits.image_time")
	s.wantFailures("1 timeout")
}

func TestAnImageLargerThanTheMemoryBudgetIsStillMade(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.bucket.Put(originalKey(2), flatJPEG(6000, 6000, 1, 2)) // 72 MB of coefficients
	s.job(0, "run", "--memory", "64MB").counted(counts{Done: 4})
	if got := shape(s.bucket.Get(versionKey(2, "large"))); got != "jpeg 60x60" {
		t.Errorf("its version is %s", got)
	}
}
