package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

type enqueued struct{ Rows, Ranges, Added int }

type clusterStatus struct {
	State       string
	Rows, Total int
	Workers     []struct {
		PID, Ranges, Done int
		Alive             bool
	}
}

// gate lets a set number of downloads through, and holds the rest until it is raised.
type gate struct{ allowed, passed atomic.Int64 }

func (s *site) gateDownloads(allowed int64) *gate {
	g := &gate{}
	g.allowed.Store(allowed)
	s.proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/p.jpg") {
			return faultproxy.Pass
		}
		for turn := g.passed.Add(1); turn > g.allowed.Load(); time.Sleep(10 * time.Millisecond) {
			if r.Context().Err() != nil {
				return faultproxy.Reset
			}
		}
		return faultproxy.Pass
	})
	return g
}

func (g *gate) open() { g.allowed.Store(1 << 62) }

// holds counts the unfinished ranges that a worker owns.
func (s *site) holds(p *process) int {
	return len(s.sql("SELECT 1 FROM reprint.ranges r JOIN reprint.holders h ON h.token = r.owner WHERE NOT r.finished AND h.pid = $1", p.cmd.Process.Pid))
}

func (s *site) startWorker(flags ...string) *process {
	s.t.Helper()
	p := s.startJob("worker", append(flags, "--download-workers", "2")...)
	p.await("hold a range", func() bool { return s.holds(p) > 0 })
	return p
}

func TestWorkersFinishWhileOneIsKilledOneFrozenAndOneJoins(t *testing.T) {
	t.Parallel()
	s := newSite(t, 240)
	s.job(0, "enqueue")
	g := s.gateDownloads(0)
	quick := "--takeover-after=3s"
	victim, frozen, steady := s.startWorker(quick), s.startWorker(quick), s.startWorker(quick)
	if status := decode[clusterStatus](s.job(0, "status")); status.State != "running" || len(status.Workers) != 3 || status.Total != 240 {
		t.Errorf("status is %+v, want three workers on 240 rows", status)
	}
	g.allowed.Store(25)
	steady.await("save some rows", func() bool { return len(s.sql("SELECT 1 FROM reprint.ranges HAVING sum(passed) >= 15")) > 0 })

	victim.kill()
	frozen.signal(syscall.SIGSTOP)
	late := s.startWorker(quick)
	steady.await("evict both", func() bool { return s.holds(victim) == 0 && s.holds(frozen) == 0 })
	frozen.signal(syscall.SIGCONT)
	frozen.awaitLog("joining again")
	g.open()

	done := 0
	for _, worker := range []*process{frozen, steady, late} {
		done += decode[counts](worker.wait(0)).Done
	}
	s.wantComplete()
	if downloads := s.proxy.Total(http.MethodPut) / 2; done < 240-25 || downloads > 240+25 {
		t.Errorf("the survivors counted %d images and %d were made, of 240", done, downloads)
	}
	if status := decode[clusterStatus](s.job(0, "status")); status.State != "finished" || status.Rows != 240 || len(status.Workers) != 0 {
		t.Errorf("status is %+v, want 240 rows finished and no worker", status)
	}
	s.job(0, "verify", "--deep")
}

func TestTerminatedWorkerHandsItsRangesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, 120)
	s.job(0, "enqueue")
	g := s.gateDownloads(5)
	leaving := s.startWorker()
	leaving.await("wait for a download", func() bool { return g.passed.Load() == 7 })
	leaving.signal(syscall.SIGTERM)
	leaving.awaitLog("finishing the images under way")
	g.open()
	first := decode[counts](leaving.wait(130))
	if held := s.sql("SELECT 1 FROM reprint.river_job WHERE state = 'running' UNION ALL SELECT 1 FROM reprint.ranges WHERE owner <> ''"); len(held) > 0 {
		t.Errorf("%d jobs or ranges are still held", len(held))
	}
	s.job(0, "worker").counted(counts{Done: 120 - first.Done})
	s.wantComplete()
}

func TestEnqueueTwiceAddsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, 35)
	s.job(2, "worker").says("has not been enqueued", "reprint enqueue")
	if got := decode[enqueued](s.job(0, "enqueue")); got != (enqueued{Rows: 35, Ranges: 4, Added: 4}) {
		t.Errorf("enqueued %+v", got)
	}
	again := func() {
		t.Helper()
		if got := decode[enqueued](s.job(0, "enqueue")); got != (enqueued{Rows: 35, Ranges: 4}) || len(s.sql("SELECT 1 FROM reprint.river_job")) != 4 {
			t.Errorf("enqueued %+v again", got)
		}
	}
	again()
	for _, args := range s.sql("SELECT args FROM reprint.river_job") {
		if strings.Contains(args, "://") || strings.Contains(args, s.bucket.Name) {
			t.Errorf("a job's arguments are %s", args)
		}
	}
	g := s.gateDownloads(0)
	worker := s.startWorker()
	again()
	s.job(1, "run").says("already being run")

	s.edit("fill:20x20", "fill:21x21")
	s.job(2, "worker").says("differs", "version thumb")
	s.job(2, "enqueue").says("differs", "stop all workers")
	g.open()
	worker.wait(0).counted(counts{Done: 35})

	// The edit makes a new pass, of that version only.
	s.proxy.ResetCounts()
	s.job(0, "enqueue")
	s.job(0, "worker").counted(counts{Done: 35})
	if puts := s.proxy.Total(http.MethodPut); puts != 35 {
		t.Errorf("%d versions were stored, want 35", puts)
	}
	s.job(0, "worker").counted(counts{})
}

func TestClusterOnEveryKindOfID(t *testing.T) {
	t.Parallel()
	for name, id := range map[string]string{
		"sparse": "id * id * id * 1000003 - 5000000000", "uuid": "md5(id::text)::uuid", "text": `(CASE WHEN id % 2 = 0 THEN 'É ' ELSE 'a''' END || id) COLLATE "und-x-icu"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, 33)
			s.sql(fmt.Sprintf("CREATE TABLE keyed AS SELECT %s AS id, id AS n, file FROM images; CREATE UNIQUE INDEX ON keyed (id)", id))
			s.edit("table: images", "table: keyed")
			s.edit("{id}", "{n}")
			s.edit("{id}", "{n}")
			s.job(0, "enqueue")
			s.job(0, "worker").counted(counts{Done: 33})
			s.wantComplete()
			if sizes := strings.Join(s.sql("SELECT passed FROM reprint.ranges ORDER BY number"), " "); sizes != "10 10 10 3" {
				t.Errorf("the ranges held %s rows", sizes)
			}
		})
	}
}

func TestClusterThroughPgBouncerWithFailures(t *testing.T) {
	t.Parallel()
	s := newSite(t, 40)
	s.env = append(s.env, "DATABASE_URL="+testenv.PgBouncer(t, s.database))
	s.bucket.Delete(originalKey(17))
	s.job(0, "enqueue")
	s.addRows(2) // They fall to the last range.
	one, other := s.startJob("worker"), s.startJob("worker")
	if a, b := decode[counts](one.wait(3)), decode[counts](other.wait(3)); a.Done+b.Done != 41 || a.Failed+b.Failed != 1 {
		t.Errorf("the workers counted %+v and %+v", a, b)
	}
	s.job(0, "failures").says(originalKey(17))
	s.job(3, "verify")
	s.bucket.Put(originalKey(17), photo(17))
	s.job(0, "retry").counted(counts{Done: 1})
	s.wantComplete()
}

func TestClusterOutlivesAPostgresRestart(t *testing.T) {
	t.Parallel()
	postgres := testenv.OwnPostgres(t)
	s := newSiteOn(t, 100, postgres.URL, testenv.S3(t))
	s.job(0, "enqueue")
	g := s.gateDownloads(0)
	one, other := s.startWorker(), s.startWorker()
	postgres.Stop()
	g.open()
	one.awaitLog("Postgres is unavailable")
	postgres.Start()
	if done := decode[counts](one.wait(0)).Done + decode[counts](other.wait(0)).Done; done != 100 {
		t.Errorf("the workers made %d images, want 100", done)
	}
	s.wantComplete()
}

func TestEnqueueTakesOverFromRunAndRunFromEnqueue(t *testing.T) {
	t.Parallel()
	s := newSite(t, 90)
	interrupt := func(p *process, g *gate) int {
		p.await("wait for a download", func() bool { return g.passed.Load() > g.allowed.Load() })
		p.signal(syscall.SIGINT)
		p.awaitLog("finishing the images under way")
		g.open()
		return decode[counts](p.wait(130)).Done
	}
	g := s.gateDownloads(15)
	done := interrupt(s.startJob("run", "--download-workers", "2"), g)
	if got := decode[enqueued](s.job(0, "enqueue")); got.Rows != 90 || got.Ranges < 4 {
		t.Errorf("enqueued %+v", got)
	}
	g = s.gateDownloads(15)
	done += interrupt(s.startWorker(), g)
	s.job(0, "run").counted(counts{Done: 90 - done})
	s.wantComplete()
}

func TestClusterOnAManifest(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	var names []string
	for i := range 25 {
		names = append(names, fmt.Sprintf("%d.jpg", i))
		sh.write("in/"+names[i], photo(i))
	}
	sh.write("list.txt", []byte(strings.Join(names, "\n")))
	sh.write("job.yaml", []byte("from: in\nto: out\nrows: {manifest: list.txt}\nversions: {thumb: 'fill:20x20'}\n"))
	sh.job(2, "enqueue").says("state:", "--shard")
	sh.env = append(sh.env, "DATABASE_URL="+testenv.Postgres(t))
	sh.extend("state: ${DATABASE_URL}")
	if got := decode[enqueued](sh.job(0, "enqueue")); got != (enqueued{Rows: 25, Ranges: 3, Added: 3}) {
		t.Errorf("enqueued %+v", got)
	}
	sh.job(0, "worker").counted(counts{Done: 25})
	sh.job(0, "verify")
}
