package e2e

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprint/reprint/internal/testenv"
)

// newApp is a site with tables of its own, whose files are in the folder store.
func newApp(t testing.TB, tables, job string) *site {
	t.Helper()
	s := &site{shell: newShell(t), database: testenv.Postgres(t)}
	s.env = append(s.env, "DATABASE_URL="+s.database)
	s.sql(tables)
	s.write("job.yaml", []byte("from: store\n"+job))
	return s
}

// store puts a 96x64 picture at each key.
func (s *shell) store(keys ...string) {
	s.t.Helper()
	for i, key := range keys {
		s.write("store/"+key, picture(i, 96, 64, strings.ToLower(filepath.Ext(key))))
	}
}

// shapes describes every file in a folder.
func (s *shell) shapes(dir string) map[string]string {
	shapes := map[string]string{}
	for key, file := range s.files(dir) {
		shapes[key] = shape(file)
	}
	return shapes
}

// wantMade runs the job, which must add exactly these files to the store and change no other.
func (s *shell) wantMade(status int, want map[string]string) result {
	s.t.Helper()
	before := s.files("store")
	r := s.job(status, "run")
	made := s.shapes("store")
	maps.DeleteFunc(made, func(key, _ string) bool { return slices.Equal(before[key], s.read("store/"+key)) })
	wantShapes(s.t, made, want)
	return r
}

func wantShapes(t testing.TB, got, want map[string]string) {
	t.Helper()
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if got[key] != want[key] {
			t.Errorf("%s is %q, want %q", key, got[key], want[key])
		}
	}
}

func (s *site) wantRows(query string, want ...string) {
	s.t.Helper()
	if got := s.sql(query); !slices.Equal(got, want) {
		s.t.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}

// The library is Debian's CarrierWave, which names a converted version as 2.x does.
func TestSameKeysAndSizesAsRealCarrierWave(t *testing.T) {
	t.Parallel()
	s := newApp(t, "CREATE TABLE product_photos (id bigint PRIMARY KEY, pictures json)", `to: remade
rows:
  postgres: ${DATABASE_URL}
  query: SELECT *, id % 2 = 1 AS featured FROM product_photos
keys: {layout: carrierwave, model: "Shop::ProductPhoto", attachment: pictures, force_extension: false}
versions:
  large: limit:300x200
  fitted: {resize: "fit:77x77", from: large}
  card:
    resize: fill:120x50
    versions:
      small: fit:50x50
  padded: {resize: "pad:64x64", format: png, when: featured}
`)
	s.write("Café (1).JPG", picture(1, 641, 427, ".jpg"))
	s.write("tall.v2.jpeg", picture(2, 333, 1001, ".jpg"))
	s.write("small+.png", picture(3, 45, 31, ".png"))
	script, err := filepath.Abs("testdata/carrierwave.rb")
	must(t, err)
	s.env = append(s.env, "LANG=C.UTF-8")
	table := s.startProgram("ruby", script, s.path("store"), "Café (1).JPG,small+.png", "tall.v2.jpeg").wait(0).stdout
	s.sql("INSERT INTO product_photos SELECT * FROM json_populate_recordset(NULL::product_photos, $1)", table)

	want := s.shapes("store")
	for _, original := range s.sql("SELECT 'uploads/shop/product_photo/pictures/' || id || '/' || json_array_elements_text(pictures) FROM product_photos") {
		delete(want, original)
	}
	if len(want) != 14 {
		t.Fatalf("CarrierWave made %d versions, want 14: %v", len(want), want)
	}
	s.job(0, "run").counted(counts{Done: 3})
	wantShapes(t, s.shapes("remade"), want)
	s.job(0, "verify", "--deep")
}

func TestCarrierWaveColumnsAndConvertedNames(t *testing.T) {
	t.Parallel()
	const job = `rows: {postgres: "${DATABASE_URL}"}
keys: {layout: carrierwave, model: Image, attachment: file}
versions:
  thumb:
    resize: fill:30x30
    format: jpeg
    versions:
      small: fit:10x10
`
	for name, table := range map[string]string{
		"array": `(id int PRIMARY KEY, file varchar[]); INSERT INTO images VALUES (1, '{a.png,NULL,"",b.JPG}'), (2, '{}'), (3, NULL)`,
		"jsonb": `(id int PRIMARY KEY, file jsonb); INSERT INTO images VALUES (1, '["a.png", null, "b.JPG", "a.png"]'), (2, '[]'), (3, 'null')`,
		"yaml":  `(id int PRIMARY KEY, file text); INSERT INTO images VALUES (1, E'---\n- a.png\n- b.JPG\n'), (2, E'--- []\n'), (3, '')`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newApp(t, "CREATE TABLE images "+table, job)
			const dir = "uploads/image/file/1/"
			s.store(dir+"a.png", dir+"b.JPG")
			s.wantMade(0, map[string]string{
				dir + "thumb_a.jpeg": "jpeg 30x30", dir + "thumb_small_a.jpeg": "jpeg 10x10",
				dir + "thumb_b.jpeg": "jpeg 30x30", dir + "thumb_small_b.jpeg": "jpeg 10x10",
			}).counted(counts{Done: 2, Skipped: 2})
		})
	}
}

func TestFilesOfOneRowNeverOverwriteEachOther(t *testing.T) {
	t.Parallel()
	s := newApp(t, `CREATE TABLE images (id int PRIMARY KEY, file text);
		INSERT INTO images VALUES (1, '["a.jpg", "thumb_a.jpg"]'), (2, '["a.jpg", "a.png"]'), (3, '["a.jpg"')`,
		`rows: {postgres: "${DATABASE_URL}"}
keys: {layout: carrierwave, model: Image, attachment: file}
versions: {thumb: "fill:30x30,format=jpg"}`)
	const dir = "uploads/image/file/"
	s.store(dir+"1/a.jpg", dir+"1/thumb_a.jpg", dir+"2/a.jpg", dir+"2/a.png")
	s.wantMade(3, map[string]string{dir + "1/thumb_thumb_a.jpg": "jpeg 30x30"}).counted(counts{Done: 1, Failed: 4})
	s.wantRows("SELECT row_id || ' ' || cause FROM reprint.failures ORDER BY 1", "1 conflict", "2 conflict", "2 conflict", "3 bad-value")
}

func TestPaperclip(t *testing.T) {
	t.Parallel()
	const table = `CREATE TABLE users (id bigserial PRIMARY KEY, avatar_file_name varchar, avatar_content_type varchar, avatar_file_size bigint, avatar_updated_at timestamp(6));
		INSERT INTO users VALUES (1234, 'me.JPG', 'image/jpeg', 1, '2021-03-04 05:06:07.89'), (1000000001, 'blob', 'image/jpeg', 1, '2021-03-04 05:06:08'), (7, NULL, NULL, NULL, NULL)`
	const job = `rows: {postgres: "${DATABASE_URL}"}
versions:
  medium: 48x48>
  thumb: {resize: "20x20#", format: png}
keys:
  layout: paperclip
  model: User
  attachment: avatar
`
	t.Run("default path", func(t *testing.T) {
		t.Parallel()
		s := newApp(t, table, job)
		const first, second = "users/avatars/000/001/234/", "users/avatars/001/000/000/001/"
		s.store(first+"original/me.JPG", second+"original/blob")
		s.wantMade(0, map[string]string{
			first + "medium/me.JPG": "jpeg 48x32", first + "thumb/me.png": "png 20x20",
			second + "medium/blob": "jpeg 48x32", second + "thumb/blob.png": "png 20x20",
		})
	})
	t.Run("hash", func(t *testing.T) {
		t.Parallel()
		s := newApp(t, table, job+"  path: /:attachment/:hash.:extension\n  hash_secret: ${SECRET}\n")
		s.env = append(s.env, "SECRET=a long secret")
		key := func(data, ext string) string { // Ruby's OpenSSL signs it, as in Paperclip.
			program := `print OpenSSL::HMAC.hexdigest("SHA1", ENV["SECRET"], ARGV[0])`
			return "avatars/" + s.startProgram("ruby", "--disable-gems", "-ropenssl", "-e", program, "users/avatars/"+data).wait(0).stdout + ext
		}
		s.store(key("1234/original/1614834367", ".JPG"), key("1000000001/original/1614834368", "."))
		s.wantMade(0, map[string]string{
			key("1234/medium/1614834367", ".JPG"): "jpeg 48x32", key("1234/thumb/1614834367", ".png"): "png 20x20",
			key("1000000001/medium/1614834368", "."): "jpeg 48x32", key("1000000001/thumb/1614834368", ".png"): "png 20x20",
		})
		s.wantRows("SELECT count(*) FROM reprint.runs r WHERE r::text LIKE '%long secret%'", "0")
	})
	// Paperclip drops the thirteenth digit, so these rows share a folder.
	t.Run("ids that share a partition", func(t *testing.T) {
		t.Parallel()
		s := newApp(t, table+`; DELETE FROM users; INSERT INTO users VALUES (1234567890120, 'a.jpg'), (1234567890121, 'a.png')`, job)
		s.store("users/avatars/123/456/789/012/original/a.jpg", "users/avatars/123/456/789/012/original/a.png")
		s.wantMade(3, nil).counted(counts{Failed: 2})
	})
}

func TestSpatie(t *testing.T) {
	t.Parallel()
	s := newApp(t, `CREATE TABLE media (id bigserial PRIMARY KEY, model_type varchar, collection_name varchar, name varchar, file_name varchar,
			mime_type varchar, disk varchar, conversions_disk varchar, generated_conversions json NOT NULL);
		INSERT INTO media (model_type, collection_name, name, file_name, generated_conversions) VALUES
			('App\Models\Post', 'images', 'My cat', 'My-cat.v2.png', '[]'),
			('App\Models\Post', 'images', 'dog', 'dog.jpeg', '{"old": true, "thumb": false}'),
			('App\Models\Post', 'files', 'terms', 'terms.pdf', '[]')`, `rows:
  postgres: ${DATABASE_URL}
  where: collection_name = 'images'
keys: {layout: spatie}
versions:
  thumb: fill:20x20
  preview-2x: {resize: "limit:48x48", format: original}
`)
	s.store("1/My-cat.v2.png", "2/dog.jpeg")
	s.wantMade(0, map[string]string{
		"1/conversions/My-cat.v2-thumb.jpg": "jpeg 20x20", "1/conversions/My-cat.v2-preview-2x.png": "png 48x32",
		"2/conversions/dog-thumb.jpg": "jpeg 20x20", "2/conversions/dog-preview-2x.jpeg": "jpeg 48x32",
	}).says("write_back: layout")
	const generated = "SELECT generated_conversions FROM media ORDER BY id"
	s.wantRows(generated, "[]", `{"old": true, "thumb": false}`, "[]")

	s.extend("write_back: layout")
	s.job(0, "run").counted(counts{Done: 2})
	s.wantRows(generated, `{"thumb": true, "preview-2x": true}`, `{"old": true, "thumb": true, "preview-2x": true}`, "[]")
}

func TestStdImage(t *testing.T) {
	t.Parallel()
	s := newApp(t, `CREATE TABLE shop_product (id serial PRIMARY KEY, photo varchar(100) NOT NULL);
		INSERT INTO shop_product (photo) VALUES ('products/2024/a.b.PNG'), ('top.jpg'), (''), ('top.jpg')`,
		`rows: {postgres: "${DATABASE_URL}", table: shop_product}
keys: {layout: stdimage, attachment: photo}
versions:
  large: limit:48x48
  thumbnail: {resize: "fill:20x20", format: jpeg}
`)
	s.store("products/2024/a.b.PNG", "top.jpg")
	s.wantMade(0, map[string]string{
		"products/2024/a.b.large.PNG": "png 48x32", "products/2024/a.b.thumbnail.jpeg": "jpeg 20x20",
		"top.large.jpg": "jpeg 48x32", "top.thumbnail.jpeg": "jpeg 20x20",
	})
}

func TestWaffle(t *testing.T) {
	t.Parallel()
	s := newApp(t, `CREATE TABLE users (id uuid PRIMARY KEY, avatar varchar(255));
		INSERT INTO users VALUES ('00000000-0000-4000-8000-00000000000a', 'who? me.jpg?63601457477'), ('00000000-0000-4000-8000-00000000000b', 'plain.png')`,
		`rows: {postgres: "${DATABASE_URL}"}
keys:
  layout: waffle
  model: User
  attachment: avatar
  path: uploads/avatars/{id}/{version}_{stem}{ext}
versions:
  medium: 48x48>
  thumb: {resize: "fill:20x20", format: png}
`)
	const a, b = "uploads/avatars/00000000-0000-4000-8000-00000000000a/", "uploads/avatars/00000000-0000-4000-8000-00000000000b/"
	s.store(a+"original_who? me.jpg", b+"original_plain.png")
	s.wantMade(0, map[string]string{
		a + "medium_who? me.jpg": "jpeg 48x32", a + "thumb_who? me.png": "png 20x20",
		b + "medium_plain.png": "png 48x32", b + "thumb_plain.png": "png 20x20",
	})
}

func TestShrine(t *testing.T) {
	t.Parallel()
	for _, columnType := range []string{"text", "json", "jsonb"} {
		t.Run(columnType, func(t *testing.T) {
			t.Parallel()
			s := newApp(t, `CREATE TABLE photos (id serial PRIMARY KEY, image_data `+columnType+`); INSERT INTO photos (image_data) VALUES
				('{"id": "photo/1/image/ab12.png", "storage": "store", "metadata": {"filename": "me.png"}, "derivatives": {"old": {"id": "cd34.png"}}}'),
				('{"id": "ef56.jpg", "storage": "store", "metadata": {}}'),
				('{"id": "0000.jpg", "storage": "cache", "metadata": {}}'), (NULL)`,
				`rows: {postgres: "${DATABASE_URL}"}
keys: {layout: shrine, model: Photo, attachment: image}
versions: {small: "limit:48x48"}
write_back: layout
`)
			s.store("photo/1/image/ab12.png", "ef56.jpg")
			s.wantMade(0, map[string]string{"photo/1/image/ab12-small.png": "png 48x32", "ef56-small.jpg": "jpeg 48x32"}).counted(counts{Done: 2, Skipped: 2})
			s.wantRows("SELECT image_data::jsonb #- '{derivatives,small,metadata,size}' FROM photos WHERE id = 1",
				`{"id": "photo/1/image/ab12.png", "storage": "store", "metadata": {"filename": "me.png"}, "derivatives": {"old": {"id": "cd34.png"}, `+
					`"small": {"id": "photo/1/image/ab12-small.png", "storage": "store", "metadata": {"width": 48, "height": 32, "filename": "ab12-small.png", "mime_type": "image/png"}}}}`)
			s.wantRows("SELECT image_data::jsonb #>> '{derivatives,small,metadata,size}' FROM photos WHERE id = 2", s.size("store/ef56-small.jpg"))

			s.job(0, "run", "--size", "tiny=fill:8x8", "--only", "tiny").counted(counts{Done: 2, Skipped: 2})
			s.wantRows("SELECT jsonb_object_keys(image_data::jsonb -> 'derivatives') FROM photos WHERE id = 2 ORDER BY 1", "small", "tiny")
		})
	}
}

func TestCropFromColumnsFailsOnlyItsRow(t *testing.T) {
	t.Parallel()
	s := newApp(t, `CREATE TABLE images (id int PRIMARY KEY, file text, x text, y int, w int, h int);
		INSERT INTO images VALUES (1, 'a.jpg', '10', 4, 20, 40), (2, 'b.jpg', NULL, NULL, NULL, NULL), (3, 'c.jpg', 'left', 4, 20, 40)`,
		`rows: {postgres: "${DATABASE_URL}", table: images}
versions:
  cut: {resize: "limit:48x48", crop: "{x},{y},{w},{h}"}
  half: {resize: "50%", from: cut}
`)
	s.store("a.jpg", "b.jpg", "c.jpg")
	s.wantMade(3, map[string]string{"cut_a.jpg": "jpeg 20x40", "half_a.jpg": "jpeg 10x20", "cut_b.jpg": "jpeg 48x32", "half_b.jpg": "jpeg 24x16"}).
		counted(counts{Done: 2, Failed: 1}).says("bad-value", "left")
}
