package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
)

// seeded is an application as its library would have left it. Its texts may hold <id>, <stem>, <ext> and <version>.
type seeded struct {
	// table is a CREATE TABLE whose first columns are the id and value.
	table, value      string
	original, version string
	// content is the extension of what the versions hold, if not their key's.
	content string
}

const seededRows = 6

// files returns the application's rows and files: a large within 60x48, and a thumb of 20x20.
func (a seeded) files() (values []string, originals, versions map[string][]byte) {
	originals, versions = map[string][]byte{}, map[string][]byte{}
	for i, size := range [seededRows][2]int{{120, 60}, {64, 96}, {40, 30}, {100, 75}, {150, 100}, {80, 80}} {
		ext := []string{".jpg", ".jpg", ".png"}[i%3]
		fill := func(text, version string) string {
			return strings.NewReplacer("<id>", strconv.Itoa(i+1), "<stem>", "pic"+string(rune('a'+i)), "<ext>", ext, "<version>", version).Replace(text)
		}
		values = append(values, fill(a.value, ""))
		originals[fill(a.original, "")] = picture(i, size[0], size[1], ext)
		scale := min(1, 60/float64(size[0]), 48/float64(size[1]))
		for name, made := range map[string][2]int{"thumb": {20, 20}, "large": {int(math.Round(scale * float64(size[0]))), int(math.Round(scale * float64(size[1])))}} {
			if key := fill(a.version, name); key != "" {
				versions[key] = picture(i, made[0], made[1], (key + a.content)[len(key+a.content)-4:])
			}
		}
	}
	return values, originals, versions
}

// seed adds the application's table, and hands each file to put. It returns the versions.
func (s *site) seed(a seeded, put func(key string, data []byte)) map[string][]byte {
	s.t.Helper()
	values, originals, versions := a.files()
	s.sql("CREATE TABLE " + a.table)
	name, _, _ := strings.Cut(a.table, " (")
	for i, value := range values {
		s.sql("INSERT INTO "+name+" VALUES ($1, $2)", i+1, value)
	}
	maps.Copy(originals, versions)
	for key, data := range originals {
		put(key, data)
	}
	return versions
}

// newFolderSite has an empty database, and keeps files in the folder store.
func newFolderSite(t *testing.T) (*site, func(string, []byte)) {
	s := &site{shell: newShell(t), database: testenv.Postgres(t)}
	s.env = append(s.env, "DATABASE_URL="+s.database)
	return s, func(key string, data []byte) { s.write("store/"+key, data) }
}

func carrierWaveApp() seeded {
	return seeded{
		table: "product_images (id bigint PRIMARY KEY, file varchar, caption text DEFAULT 'see <img src=\"a.jpg\">')", value: "<stem><ext>",
		original: "uploads/product_image/file/<id>/<stem><ext>", version: "uploads/product_image/file/<id>/<version>_<stem><ext>",
	}
}

func TestFromAnApplicationToACheckedRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	must(t, os.Remove(s.path("job.yaml")))
	old := s.seed(carrierWaveApp(), func(key string, data []byte) {
		_, err := s.bucket.Client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &s.bucket.Name, Key: &key, Body: bytes.NewReader(data), CacheControl: new("max-age=60, public")})
		must(t, err)
	})
	s.seed(seeded{table: "users (id int PRIMARY KEY, avatar text)", value: "<stem><ext>", original: "uploads/user/avatar/<id>/<stem><ext>"}, s.bucket.Put)
	s.sql("DELETE FROM users WHERE id > 2")

	reader := shell{t: t, dir: s.dir, env: slices.Concat(s.env, []string{"DATABASE_URL=" + s.reader("GRANT SELECT (id, file) ON product_images TO <role>; GRANT SELECT ON users TO <role>")})}
	reader.run(0, "init", "--from", s.bucket.URL()).says("CarrierWave", "6 of 6 sampled originals", "--table users --column avatar", "reprint plan job.yaml")
	s.wantWritten()
	text := string(s.read("job.yaml"))
	wantPhrases(t, text, "postgres: ${DATABASE_URL}", "layout: carrierwave", "large: limit:60x48", "thumb: fill:20x20", "cache_control: max-age=60, public")
	s.wantNoSecrets("the job file", text)

	if p := s.plan(); p.Versions[0].Replace != 6 || p.Versions[1].Replace != 6 || len(p.Refusals) > 0 {
		t.Errorf("planned %+v", p)
	}
	s.job(0, "run", "--limit", "2").counted(counts{Done: 2})
	s.job(0, "run").counted(counts{Done: 6})
	s.job(0, "verify", "--deep")
	s.wantWritten(slices.Collect(maps.Keys(old)))

	s.run(2, "init", "--from", s.bucket.URL()).says("init overwrites nothing")
	if string(s.read("job.yaml")) != text {
		t.Error("init changed an existing file")
	}
}

func TestInitWritesAJobThatRemakesWhatExists(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		seeded
		says []string
	}{
		"CarrierWave's array, in a folder of its own": {seeded{
			table: "posts (id int PRIMARY KEY, shots jsonb)", value: `["<stem><ext>"]`,
			original: "files/blog/<id>/<stem><ext>", version: "files/blog/<id>/<version>_<stem>.png",
		}, []string{"layout: carrierwave", "original: files/blog/{id}/{file}", "format=png"}},
		"CarrierWave 2 in one flat folder": {seeded{
			table: "people (id int PRIMARY KEY, face text)", value: "<stem><ext>",
			original: "uploads/<stem><ext>", version: "uploads/<version>_<stem><ext>", content: ".jpg",
		}, []string{"layout: carrierwave", "force_extension: false", "format=jpg"}},
		"Paperclip under a prefix": {seeded{
			table: "users (id int PRIMARY KEY, avatar_file_name text)", value: "<stem><ext>",
			original: "live/users/avatars/000/000/00<id>/original/<stem><ext>", version: "live/users/avatars/000/000/00<id>/<version>/<stem><ext>",
		}, []string{"layout: paperclip", "from: store/live"}},
		"Paperclip with its own path": {seeded{
			table: `"Legacy Users" (uid int PRIMARY KEY, avatar_file_name text)`, value: "<stem><ext>",
			original: "faces/original/<id>/<stem><ext>", version: "faces/<version>/<id>/<stem><ext>",
		}, []string{"layout: paperclip", "path: faces/{version}/{id}/{stem}{ext}", "id: uid"}},
		"Shrine": {seeded{
			table:    "photos (id int PRIMARY KEY, image_data text)",
			value:    `{"id":"<stem><ext>","storage":"store","derivatives":{"large":{"id":"<stem>-large<ext>"},"thumb":{"id":"<stem>-thumb<ext>"}}}`,
			original: "shrine/<stem><ext>", version: "shrine/<stem>-<version><ext>",
		}, []string{"layout: shrine", "from: store/shrine", "write_back: layout"}},
		"Spatie": {seeded{
			table: "media (id int PRIMARY KEY, file_name text, mime_type text DEFAULT 'image/jpeg', generated_conversions json DEFAULT '[]')", value: "<stem><ext>",
			original: "<id>/<stem><ext>", version: "<id>/conversions/<stem>-<version>.jpg",
		}, []string{"layout: spatie", "where: mime_type", "write_back: layout"}},
		"django-stdimage": {seeded{
			table: "shop_item (id int PRIMARY KEY, image varchar(100))", value: "items/2024/<stem><ext>",
			original: "media/items/2024/<stem><ext>", version: "media/items/2024/<stem>.<version><ext>",
		}, []string{"layout: stdimage", "from: store/media"}},
		"Waffle": {seeded{
			table: "users (id int PRIMARY KEY, avatar text)", value: "<stem><ext>?63870000000",
			original: "uploads/user/avatars/<id>/original<ext>", version: "uploads/user/avatars/<id>/<version><ext>",
		}, []string{"layout: waffle", "path: uploads/"}},
		"no library": {seeded{
			table: "pictures (id int PRIMARY KEY, name text)", value: "<stem><ext>",
			original: "img/<id>/<stem><ext>", version: "img/<id>/<stem>_<version><ext>",
		}, []string{"original: img/{id}/{file}", "{dir}/{stem}_{version}{ext}"}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, put := newFolderSite(t)
			versions := s.seed(c.seeded, put)
			s.run(0, "init", "--from", "store")
			wantPhrases(t, string(s.read("job.yaml")), append(c.says, "large: limit:60x48", "thumb: fill:20x20")...)
			before := s.files("store")
			for key := range versions {
				must(t, os.Remove(s.path("store/"+key)))
			}
			s.job(0, "run").counted(counts{Done: seededRows})
			after := s.files("store")
			if !maps.EqualFunc(before, after, func(a, b []byte) bool { return shape(a) == shape(b) }) {
				t.Errorf("the run left %q, or other sizes than were there:\n%s", slices.Sorted(maps.Keys(after)), s.read("job.yaml"))
			}
		})
	}
}

func TestInitLooksPastLargeFolders(t *testing.T) {
	t.Parallel()
	s, put := newFolderSite(t)
	for i := range 700 {
		put(fmt.Sprintf("attachments/%d/scan.jpg", i), nil)
		put(fmt.Sprintf("cache/x%d.jpg", i), nil)
		put(fmt.Sprintf("pictures/all/another%d.jpg", i), nil)
	}
	s.seed(seeded{
		table: "items (id int PRIMARY KEY, photo text)", value: "<stem><ext>",
		original: "pictures/all/<stem><ext>", version: "pictures/all/<version>_<stem><ext>",
	}, put)
	s.run(0, "init", "--from", "store").says("large: limit:60x48", "thumb: fill:20x20", "only the usual version names were tried")
}

func TestInitManagesWithAnOldCopyOfTheFiles(t *testing.T) {
	t.Parallel()
	s, put := newFolderSite(t)
	s.seed(carrierWaveApp(), put)
	s.sql("INSERT INTO product_images SELECT generate_series(7, 6000), 'new.jpg'")
	s.run(0, "init", "--from", "store").says("CarrierWave", "large: limit:60x48", "rests on older rows")
}

func TestInitManagesWithoutListing(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	s.seed(carrierWaveApp(), s.bucket.Put)
	s.proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if r.URL.Query().Has("list-type") {
			return faultproxy.Refuse(w, http.StatusForbidden, "AccessDenied")
		}
		return faultproxy.Pass
	})
	s.run(0, "init", "new.yaml", "--from", s.bucket.URL()).says("CarrierWave", "thumb: fill:20x20", "cannot be listed")
}

func TestInitSaysWhatItCouldNotWorkOut(t *testing.T) {
	t.Parallel()
	s, put := newFolderSite(t)
	put("9f2c/unrelated.jpg", photo(1))
	s.run(1, "init", "--from", "store").says("holds names such as photo.jpg")
	s.sql("CREATE TABLE docs (id int PRIMARY KEY, scan text); INSERT INTO docs VALUES (1, 'a.jpg')")
	s.run(2, "init", "--from", "store", "--table", "doc").says(`no table "doc"`, "docs")
	s.run(2, "init", "--from", "store", "--column", "scna").says(`"scna"`, "scan")
	s.run(2, "init", "store").says("--from")

	s.run(0, "init", "lost.yaml", "--from", "store").says(`row "1" holds "a.jpg"`, `"9f2c/unrelated.jpg"`, "only an example")
	s.run(0, "plan", "lost.yaml").says("None of the sampled originals exists")

	put("uploads/doc/scan/1/a.jpg", photo(2))
	s.write("jobs/readme", nil)
	s.run(0, "init", "jobs/bare.yaml", "--from", "store").says("CarrierWave", "No existing version was found")
	s.run(0, "plan", "jobs/bare.yaml").says("1 of 1 sampled originals exist")

	s.run(0, "init", "listed.yaml", "--from", "store", "--postgres", "none").says("With no database")
	s.run(0, "plan", "listed.yaml").says("2 of 2 sampled originals exist")
}

func TestInitKeepsAGivenPasswordOutOfTheFile(t *testing.T) {
	t.Parallel()
	s, put := newFolderSite(t)
	s.seed(carrierWaveApp(), put)
	s.env = append(s.env, "DATABASE_URL=")
	said := s.run(0, "init", "--from", "store", "--postgres", s.database).says("PGPASSWORD")
	s.wantNoSecrets("the job file or the output", string(s.read("job.yaml"))+said.stdout+said.stderr)
	s.databaseURL(func(u *url.URL) {
		password, _ := u.User.Password()
		s.env = append(s.env, "PGPASSWORD="+password)
	})
	if p := s.plan(); p.Rows != seededRows {
		t.Errorf("planned %+v", p)
	}
}
