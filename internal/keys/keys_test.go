package keys_test

import (
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/keys"
)

func TestOriginalKeys(t *testing.T) {
	columns := map[string]string{"name": "{id}", "at": "2021-03-04 07:06:07.5+02", "iso": "2021-03-04T05:06:07Z", "rails": "2021-03-04 05:06:07.999"}
	for _, c := range []struct{ template, id, file, want string }{
		{"up/{ ID }/{file}", "7", "a b%20+é.JPG", "up/7/a b%20+é.JPG"},
		{"{name}/{file}", "7", "../a", "{id}/../a"},
		{"{id_partition}", "1234", "", "000/001/234"},
		{"{id_partition}", "999999999", "", "999/999/999"},
		{"{id_partition}", "1000000000", "", "001/000/000/000"},
		{"{id_partition}", "1234567890123456", "", "123/456/789/012/345"},
		{"{id_partition}", "4fa1c2d3-aaaa", "", "4fa/1c2/d3-"},
		{"{file|stem}-{file|ext}-{file | ext | nodot}", "", "d.x/a.b.png", "a.b-.png-png"},
		{"{file|stem}-{file|ext}", "", ".hidden", ".hidden-"},
		{"{at|unix} {iso|unix} {rails|unix} {id|unix}", "5", "", "1614834367 1614834367 1614834367 5"},
	} {
		template, err := keys.ParseOriginal(c.template)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := template.Original(keys.Values{ID: c.id, File: c.file, Columns: columns}); got != c.want || err != nil {
			t.Errorf("%s of %q, %q is %q, %v; want %q", c.template, c.id, c.file, got, err, c.want)
		}
	}
}

func TestVersionKeysAndFormats(t *testing.T) {
	const jpeg, png = imageops.JPEG, imageops.PNG
	for _, c := range []struct {
		template, original string
		rules              keys.Rules
		format             imageops.Format
		want               string
		wantFormat         imageops.Format
	}{
		{keys.DefaultVersion, "a.JPEG", keys.Rules{}, "", "v_a.JPEG", jpeg},
		{keys.DefaultVersion, "d/a.JPEG", keys.Rules{}, jpeg, "d/v_a.JPEG", jpeg},
		{keys.DefaultVersion, "d/a.jpg", keys.Rules{}, png, "d/v_a.png", png},
		{keys.DefaultVersion, "a.heic", keys.Rules{}, "", "v_a.jpg", jpeg},
		{keys.DefaultVersion, "d.x/a", keys.Rules{}, "", "d.x/v_a", ""},
		{keys.DefaultVersion, "a", keys.Rules{}, png, "v_a.png", png},
		{keys.DefaultVersion, "a.tiff", keys.Rules{KeepExt: true}, "", "v_a.tiff", jpeg},
		{keys.DefaultVersion, "a.jpg", keys.Rules{KeepExt: true}, png, "v_a.jpg", png},
		{keys.DefaultVersion, "a.JPG", keys.Rules{Ext: ".jpeg"}, jpeg, "v_a.jpeg", jpeg},
		{"out/{dir}/{name}.png", "a.jpg", keys.Rules{}, "", "out/a.jpg.png", png},
	} {
		template, err := keys.ParseVersion(c.template)
		if err != nil {
			t.Fatal(err)
		}
		got, format, err := template.With(c.rules).Version(keys.Values{}, c.original, "v", c.format)
		if got != c.want || format != c.wantFormat || err != nil {
			t.Errorf("%+v gives %q, %q, %v", c, got, format, err)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for text, says := range map[string]string{
		"":             "empty",
		"/up/{file}":   "relative",
		"s3://b/{id}":  "relative",
		"{id":          "pair up",
		"id}":          "pair up",
		"{{id}}":       "pair up",
		"{}":           "pair up",
		"#{id}":        "write {id}",
		"{stem}.{ext}": "includes its dot",
		"a.{file|ext}": "includes its dot",
		"{file|stme}":  `did you mean "stem"`,
		"{null}":       `"null" is NULL`,
		"{file|unix}":  "not a time",
	} {
		template, err := keys.ParseVersion(text)
		if err == nil {
			_, _, err = template.Version(keys.Values{File: "a.jpg"}, "a.jpg", "v", "")
		}
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", text, err, says)
		}
	}
}

func TestFingerprintFollowsTheSecretAndHidesIt(t *testing.T) {
	template, _ := keys.ParseOriginal("{hash}")
	data, _ := keys.ParseOriginal("{id}")
	fingerprint := func(secret string) string {
		return template.With(keys.Rules{Hash: &keys.Hash{Data: data, Digest: sha256.New, Secret: secret}}).Fingerprint()
	}
	if a, b := fingerprint("first secret"), fingerprint("second secret"); a == b || strings.Contains(a, "secret") {
		t.Errorf("the fingerprints are %q and %q", a, b)
	}
}

// Every key of a template that parses must lie in the space that the proof claims for it.
func FuzzTemplates(f *testing.F) {
	f.Add("up/{id}/{file}", keys.DefaultVersion, "a.jpg")
	f.Add("{file}", "x/{dir}/{version}/{id_partition}/{file|stem}{ext}", "/b/.c")
	f.Add("{a}/{id|stem}", "{dir}{dir}/{version|ext|nodot}", "")
	f.Add("a//{file}", "{dir}//{name}", "b")
	f.Fuzz(func(t *testing.T, originalText, versionText, file string) {
		original, err := keys.ParseOriginal(originalText)
		if err != nil {
			return
		}
		version, err := keys.ParseVersion(versionText)
		if err != nil {
			return
		}
		row := keys.Values{ID: "12", File: file, Columns: map[string]string{"a": file}}
		key, err := original.Original(row)
		if err != nil {
			return
		}
		if space := original.OriginalSpace(); !strings.HasPrefix(key, space.Prefix) {
			t.Errorf("%q is not in %+v", key, space)
		}
		made, _, err := version.Version(row, key, "v", "")
		if space := version.VersionSpace(original, "v"); err == nil && !strings.HasPrefix(made, space.Prefix) {
			t.Errorf("%q is not in %+v", made, space)
		}
	})
}
