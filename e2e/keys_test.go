package e2e

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"

	"github.com/disintegration/imaging"
)

func TestKeysThatDecodeAlikeKeepTheirOwnPictures(t *testing.T) {
	t.Parallel()
	s := newSite(t, 0)
	shades := map[string]color.Gray{"a+b.png": {40}, "a b.png": {120}, "a%20b.png": {200}}
	for name, shade := range shades {
		var file bytes.Buffer
		must(t, png.Encode(&file, imaging.New(8, 8, shade)))
		s.bucket.Put("flat/"+name, file.Bytes())
	}
	s.run(0, "run", "--from", "s3://"+s.bucket.Name+"/flat", "--to", "s3://"+s.bucket.Name+"/out", "--size", "thumb=fill:4x4")
	for name, shade := range shades {
		version, _, err := image.Decode(bytes.NewReader(s.bucket.Get("out/thumb_" + name)))
		must(t, err)
		if got := color.GrayModel.Convert(version.At(2, 2)); got != shade {
			t.Errorf("the version of %q is %v, want %v", name, got, shade)
		}
	}
}

func TestAKeyWithDecomposedAccentsIsPointedOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1)
	s.sql("INSERT INTO images VALUES (7, $1)", "caf\u00e9.jpg")
	s.bucket.Put("up/7/cafe\u0301.jpg", photo(7))
	s.job(3, "run").counted(counts{Done: 1, Failed: 1})
	s.wantFailures("7 missing")
	s.run(0, "failures", "job.yaml").says("Unicode form NFD", `cafe\u0301.jpg`)
}
