package e2e

import (
	"crypto/md5"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

const (
	writeBackSizes = "write_back: UPDATE images SET width = @large_width, bytes = @thumb_bytes WHERE id = @id"
	unwrittenRows  = "SELECT id FROM images WHERE width IS NULL OR bytes IS NULL ORDER BY id"
)

func newWritingSite(t *testing.T, rows int) *site {
	t.Helper()
	s := newSite(t, rows)
	s.sql("ALTER TABLE images ADD width int, ADD bytes int, ADD note text")
	s.extend(writeBackSizes)
	return s
}

func (s *shell) size(name string) string { return strconv.Itoa(len(s.read(name))) }

// begin runs statements in a transaction that stays open until the returned function commits it.
func (s *site) begin(statements string) (commit func()) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.database)
	must(s.t, err)
	_, err = conn.Exec(s.t.Context(), "BEGIN; "+statements)
	must(s.t, err)
	return func() {
		_, err := conn.Exec(s.t.Context(), "COMMIT")
		must(s.t, err)
		must(s.t, conn.Close(s.t.Context()))
	}
}

func (s *site) awaitBlockedWrite(p *process) {
	s.t.Helper()
	p.await("wait for a locked row", func() bool {
		return len(s.sql("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")) > 0
	})
}

func TestWriteBackGivesEveryFactAsData(t *testing.T) {
	t.Parallel()
	const name = `o'; DROP TABLE images; --"@id\.png`
	s := newApp(t, "CREATE TABLE images (id text PRIMARY KEY, file text, owner int, big bool, facts jsonb)", `rows: {postgres: "${DATABASE_URL}", table: images}
versions:
  thumb: fill:20x10
  big-2x: {resize: "fit:200x200", when: big}
write_back: |
  -- Neither this @comment nor the address below is a parameter.
  UPDATE images SET facts = jsonb_build_object('mail', 'a@b.c', 'file', @file, 'original', @original, 'all', @versions,
    'thumb', jsonb_build_array(@thumb_key, @thumb_width, @thumb_height, @thumb_bytes, @thumb_type),
    'big', @big_2x_width, 'md5', @thumb_md5, 'hash', @thumb_thumbhash, 'color', @thumb_color)
  WHERE id = @id AND owner = @column_owner;
`)
	s.env = append(s.env, "DATABASE_URL="+testenv.PgBouncer(t, s.database))
	s.sql("INSERT INTO images VALUES ('it''s', $1, 5, false)", name)
	s.store(name)
	s.job(0, "run").counted(counts{Done: 1})
	bytes := s.size("store/thumb_" + name)
	s.wantRows("SELECT jsonb_array_elements_text(facts -> 'thumb') FROM images", "thumb_"+name, "20", "10", bytes, "image/png")
	s.wantRows("SELECT value FROM images, jsonb_each_text(facts #> '{all,thumb}') ORDER BY key", bytes, "10", "thumb_"+name, "image/png", "20")
	s.wantRows("SELECT concat_ws(' ', facts ->> 'mail', facts -> 'big', facts ->> 'file', facts ->> 'original') FROM images", "a@b.c null "+name+" "+name)
	s.wantRows("SELECT encode(decode(facts ->> 'md5', 'base64'), 'hex') FROM images", fmt.Sprintf("%x", md5.Sum(s.read("store/thumb_"+name))))
	s.wantRows("SELECT length(decode(facts ->> 'hash', 'base64')) BETWEEN 5 AND 25 AND facts ->> 'color' ~ '^#[0-9a-f]{6}$' FROM images", "t")
}

func TestWrongWriteBackIsRefusedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	s := newWritingSite(t, 1)
	for statement, says := range map[string]string{
		"UPDATE images SET widht = @large_width WHERE id = @id":          `"widht"`,
		"UPDATE images SET width = @large_key WHERE id = @id":            "of type integer",
		"UPDATE images SET width = @larg_width WHERE id = @id":           `did you mean "large_width"`,
		"UPDATE images SET width = @width WHERE id = @id":                "no parameter @width",
		"UPDATE images SET width = @large_width":                         "which row",
		"UPDATE images SET width = @column_hieght WHERE id = @id":        `"hieght"`,
		"UPDATE images SET width = 1 WHERE id = @id; DELETE FROM images": "must be one",
		"UPDATE images SET width = $1 WHERE id = @id":                    "$1",
	} {
		s.write("job.yaml", []byte(siteJob+"write_back: "+statement))
		s.job(2, "run").says(says)
	}
	s.write("job.yaml", []byte(siteJob+writeBackSizes))
	s.job(2, "run", "--only", "thumb").says("@large_width")
	if puts := s.proxy.Total(http.MethodPut); puts > 0 {
		t.Errorf("%d objects were written", puts)
	}
	s.wantRows(unwrittenRows, "1")
}

// These are the grants in docs/permissions.md.
func TestWriteBackNeedsOnlyItsGrants(t *testing.T) {
	t.Parallel()
	s := newWritingSite(t, 1)
	role := s.sql("SELECT current_database()")[0] + "_user"
	s.sql("CREATE ROLE " + role + " LOGIN PASSWORD 'local-only'; GRANT SELECT (id, file) ON images TO " + role + "; CREATE SCHEMA reprint AUTHORIZATION " + role)
	defer s.sql("DROP OWNED BY " + role + " CASCADE; DROP ROLE " + role)
	address, err := url.Parse(s.database)
	must(t, err)
	address.User = url.UserPassword(role, "local-only")
	s.env = append(s.env, "DATABASE_URL="+address.String())
	s.job(2, "run").says("GRANT")
	s.sql("GRANT UPDATE (width, bytes) ON images TO " + role)
	s.job(0, "run").counted(counts{Done: 1})
	s.wantRows(unwrittenRows)

	s.sql("ALTER ROLE " + role + " SET default_transaction_read_only = on")
	s.job(2, "run", "--state", "state.db").says("read-only")
}

func TestWriteBackThatFailsForOneRowFailsOnlyIt(t *testing.T) {
	t.Parallel()
	s := newWritingSite(t, 12)
	s.sql(`ALTER TABLE images ADD CONSTRAINT unlucky CHECK (id <> 7 OR width IS NULL);
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''frozen''; END';
		CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON images INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.id = 3) EXECUTE FUNCTION refuse()`)
	s.job(3, "run").counted(counts{Done: 10, Failed: 2}).says("write-back", "unlucky", "frozen")
	s.wantRows(unwrittenRows, "3", "7")

	s.sql("ALTER TABLE images DROP CONSTRAINT unlucky; DROP TRIGGER at_commit ON images")
	s.job(0, "run").counted(counts{Done: 2, Skipped: 10})
	s.wantRows(unwrittenRows)

	// One missing version has its row made whole, so that the statement has every value.
	s.bucket.Delete(versionKey(5, "thumb"))
	s.sql("UPDATE images SET width = NULL WHERE id = 5")
	s.job(0, "run", "--missing").counted(counts{Done: 1, Skipped: 11})
	s.wantRows(unwrittenRows)
}

func TestWriteBackLeavesARowWhoseFileChanged(t *testing.T) {
	t.Parallel()
	s := newWritingSite(t, 4)
	var once sync.Once
	s.proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if r.Method == http.MethodPut {
			once.Do(func() { s.sql("UPDATE images SET file = 'new.jpg' WHERE id = 1; DELETE FROM images WHERE id = 2") })
		}
		return faultproxy.Pass
	})
	// These changes commit only after the rows have been checked, while the statement waits for them.
	commit := s.begin("UPDATE images SET file = 'new.jpg' WHERE id = 3; UPDATE images SET note = 'liked' WHERE id = 4")
	p := s.startJob("run")
	s.awaitBlockedWrite(p)
	commit()
	p.wait(3).counted(counts{Done: 2, Failed: 2}).says("changed")
	s.wantRows(unwrittenRows, "1", "3")

	s.bucket.Put("up/1/new.jpg", picture(1, 30, 60, ".jpg"))
	s.bucket.Put("up/3/new.jpg", picture(3, 20, 60, ".jpg"))
	s.job(0, "retry").counted(counts{Done: 2})
	s.wantRows("SELECT concat_ws(' ', id, width, note) FROM images ORDER BY id", "1 30", "3 20", "4 60 liked")
}

func TestALockedRowDoesNotHoldUpASignal(t *testing.T) {
	t.Parallel()
	s := newWritingSite(t, 3)
	commit := s.begin("SELECT FROM images WHERE id = 2 FOR UPDATE")
	p := s.startJob("run")
	p.awaitLog("A locked row")
	p.signal(syscall.SIGTERM)
	p.wait(130)
	commit()
	s.job(0, "run")
	s.wantRows(unwrittenRows)
}

func TestWriteBackOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	s := newWritingSite(t, 3)
	s.sql(`CREATE SEQUENCE attempts;
		CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN IF nextval(''attempts'') <= 2 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF; RETURN NEW; END';
		CREATE TRIGGER hang_up BEFORE UPDATE ON images FOR EACH ROW WHEN (NEW.id = 2) EXECUTE FUNCTION hang_up()`)
	s.job(0, "run").counted(counts{Done: 3})
	s.wantRows(unwrittenRows)
	s.wantRows("SELECT last_value FROM attempts", "3")
}

// In a catch-up, stored versions look up to date, so only the checkpoint knows that the statement is owed.
func TestCrashBetweenUploadAndWriteBack(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"main run": nil, "trial": {"--ids", "3..4"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newWritingSite(t, 2)
			s.job(0, "run").counted(counts{Done: 2})
			s.addRows(2)
			s.proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
				if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/up/4/") {
					s.wantRows(`SELECT count(*) FROM reprint.ranges WHERE open_ids::jsonb ? '4'`, "1")
				}
				return faultproxy.Pass
			})
			commit := s.begin("SELECT FROM images WHERE id = 4 FOR UPDATE")
			p := s.startJob("run", flags...)
			s.awaitBlockedWrite(p)
			p.kill()
			commit()
			s.proxy.SetHook(nil)
			s.wantRows("SELECT width FROM images WHERE id = 4", "")

			s.job(0, "run")
			s.wantRows(unwrittenRows)
			s.wantComplete()
		})
	}
}
