package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprint/reprint/internal/testenv/servers"
)

// nextSecond waits until S3, which keeps whole seconds, would give an object a later time.
func nextSecond() {
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(1020 * time.Millisecond)))
}

func TestAFinishedJobCatchesUp(t *testing.T) {
	t.Parallel()
	s := newSite(t, 40)
	s.bucket.Delete(originalKey(4))
	s.job(3, "run")
	s.proxy.ResetCounts()

	s.bucket.Delete(versionKey(1, "thumb"))
	nextSecond()
	s.bucket.Put(originalKey(2), photo(2))
	s.job(0, "run", "--missing", "--ids", "..3").counted(counts{Done: 1, Skipped: 2})
	s.wantWritten(versionKeys(1, 1, "thumb"))

	s.bucket.Delete(versionKey(3, "large"))
	s.bucket.Put(originalKey(4), photo(4))
	s.addRows(1)
	s.job(0, "run").counted(counts{Done: 4, Skipped: 37}).says("catching up")
	s.wantWritten(versionKeys(2, 2), versionKeys(3, 3, "large"), versionKeys(4, 4), versionKeys(41, 41))

	s.job(0, "run").counted(counts{Skipped: 41})
	if counts := s.proxy.Counts(); len(counts) != 1 || s.proxy.Count(http.MethodGet, "") > 4 {
		t.Errorf("finding nothing to do took more than a few listings: %v", counts)
	}
	s.wantComplete()
}

func TestOnlyWorkOnTheSameServerCounts(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	s.job(0, "run").counted(counts{Done: 2})
	s.bucket.Proxy(2) // The same server at another address.
	s.env = append(s.env, s.bucket.Env()...)
	s.job(0, "run").counted(counts{Skipped: 2})

	server, err := servers.StartMinIO()
	must(t, err)
	defer func() { must(t, server.Close()) }()
	production := servers.Bucket{Name: s.bucket.Name, Client: servers.S3Client(server.Endpoint)}
	_, err = production.Client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &production.Name})
	must(t, err)
	nextSecond()
	for id := 1; id <= 2; id++ {
		for _, key := range []string{originalKey(id), versionKey(id, "large"), versionKey(id, "thumb")} {
			must(t, production.Put(t.Context(), key, photo(id)))
		}
	}
	s.env = append(s.env, servers.S3Env(server.Endpoint)...)
	s.job(0, "run").counted(counts{Done: 2}).says("another S3 server")
	s.job(0, "run").counted(counts{Skipped: 2})
}

func TestMissingKeepsVersionsThatAnotherProgramMade(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	s.bucket.Put(versionKey(1, "large"), photo(9))
	s.job(0, "run", "--missing").counted(counts{Done: 2})
	s.wantWritten(versionKeys(1, 1, "thumb"), versionKeys(2, 2))
	s.job(0, "run").counted(counts{Done: 2})
	if got := shape(s.bucket.Get(versionKey(1, "large"))); got != "jpeg 60x40" {
		t.Errorf("the job's first whole run left %s", got)
	}
}

func TestEditingAVersionRemakesItAndSoDoesEditingItBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, 4)
	s.job(0, "run")
	s.proxy.ResetCounts()
	s.edit("fill:20x20", "fill:30x20")
	s.job(0, "run").says("making thumb")
	s.wantWritten(versionKeys(1, 4, "thumb"))
	s.job(0, "verify", "--deep")
	s.edit("fill:30x20", "fill:20x20")
	s.job(0, "run")
	s.wantWritten(versionKeys(1, 4, "thumb"))
	s.job(0, "verify", "--deep")

	s.edit("fill:20x20", "{resize: 'fill:20x20', quality: 80} # the same recipe")
	s.extend("workers: {upload: 2}")
	s.job(0, "run").counted(counts{Skipped: 4})
}

func TestATrialCostsTheMainRunNothingAndIsUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t, 10)
	s.hold(uploadsAfter(6))
	p := s.startJob("run")
	s.awaitSaved(p, 6)
	p.kill()
	s.proxy.SetHook(nil)

	s.job(0, "run", "--limit", "2", "--size", "thumb=fill:33x33").counted(counts{Done: 2})
	s.proxy.ResetCounts()
	s.job(0, "run").says("resuming after 6 rows")
	s.wantWritten(versionKeys(1, 2, "thumb"), versionKeys(7, 10))
	s.job(0, "verify", "--deep")
}

// Whatever is tried, edited and cut short, one plain run then leaves every version as the job file says.
func TestAnyHistoryEndsAsTheJobFileSays(t *testing.T) {
	t.Parallel()
	const rows = 6
	histories := 3
	if *long {
		histories = 60
	}
	for seed := range uint64(histories) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s, random := newSite(t, rows), rand.New(rand.NewPCG(seed, 0))
			pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			for step := range 12 {
				large, thumb := pick("60x60", "60x60", "50x50"), pick("20x20", "20x20", "25x25")
				s.write("job.yaml", []byte(strings.NewReplacer("60x60", large, "20x20", thumb).Replace(siteJob)))
				if step%4 == 3 {
					t.Logf("run to the end at %s and %s", large, thumb)
					s.proxy.SetHook(nil)
					s.job(0, "run")
					s.job(0, "verify", "--deep")
					continue
				}
				flags := strings.Fields(pick("", "", "--limit 2", "--ids 3..5", "--missing", "--restart") + " " + pick("", "", "--only thumb", "--only large"))
				last := 1 + random.IntN(2*rows)
				t.Logf("run %s up to row %d at %s and %s", flags, last, large, thumb)
				s.refuse(http.StatusBadRequest, "ExpiredToken", uploadsAfter(last))
				p := s.startJob("run", append(flags, "--download-workers=1", "--process-workers=1", "--upload-workers=1")...)
				if <-p.ended; p.cmd.ProcessState.ExitCode() != 0 {
					p.wait(1).says("expired")
				}
			}
		})
	}
}
