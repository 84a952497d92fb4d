package imageops

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"golang.org/x/image/tiff"
)

// translucent fades a scene out towards its left edge.
func translucent(w, h int) *image.NRGBA {
	img := scene(w, h)
	for i := range w * h {
		img.Pix[4*i+3] = byte(min(i%w*512/w, 255))
	}
	return img
}

func TestEveryFormatReadsBack(t *testing.T) {
	opaque, grey := scene(75, 51), imaging.Grayscale(scene(75, 51))
	for text, tolerance := range map[string]float64{"format=png": 0.3, "format=webp lossless=true": 0.3, "format=webp": 4, "format=avif quality=80": 4} {
		for _, img := range []*image.NRGBA{opaque, grey, translucent(75, 51)} {
			t.Run(text, func(t *testing.T) { wantAlike(t, render(t, asPNG(img), text), img, tolerance) })
		}
	}
	wantAlike(t, render(t, asPNG(opaque), "format=jpeg"), opaque, 4)
	wantAlike(t, imaging.Blur(render(t, asPNG(opaque), "format=gif"), 1), imaging.Blur(opaque, 1), 2)
	cutOut := render(t, asPNG(translucent(75, 51)), "format=gif")
	if cutOut.NRGBAAt(5, 5).A != 0 || cutOut.NRGBAAt(30, 5).A != 255 {
		t.Error("the GIF's transparency is wrong")
	}
}

func TestPNGSuiteMatchesGo(t *testing.T) {
	shared(t, "pngsuite/basn0g01.png")
	p := NewProcessor(Limits{})
	for _, path := range must(filepath.Glob(sharedFormats + "/pngsuite/*.png")) {
		file := must(os.ReadFile(path))
		got := view(t, must(p.Process(t.Context(), file, []Version{{Lossless: true}}))[0])
		if e := meanError(got, must(png.Decode(bytes.NewReader(file)))); e > 0.6 {
			t.Errorf("%s is off by %.2f", path, e)
		}
	}
	for _, path := range must(filepath.Glob(sharedFormats + "/pngsuite-corrupt/*.png")) {
		wantRefusal(t, failure(t, must(os.ReadFile(path)), ""), Corrupt, "PNG file is damaged")
	}
}

func paletted(img image.Image, colours color.Palette) *image.Paletted {
	out := image.NewPaletted(img.Bounds(), colours)
	draw.Draw(out, out.Rect, img, image.Point{}, draw.Src)
	return out
}

func TestPalettePNGsDoNotGainWeight(t *testing.T) {
	check := func(file []byte) {
		for _, size := range []string{"100%", "90%", "60%"} {
			out := process(t, file, recipe(t, size))
			if len(out.Data) > len(file) {
				t.Errorf("at %s, %d bytes became %d", size, len(file), len(out.Data))
			}
			wantAlike(t, view(t, out), render(t, file, size+" lossless=true"), 6)
		}
	}
	check(asPNG(paletted(scene(120, 90), palette.WebSafe)))
	check(asPNG(paletted(translucent(120, 90), color.Palette{color.NRGBA{}, red, green, blue, white, black})))
	check(shared(t, "png/palette.png"))
}

func TestTIFFs(t *testing.T) {
	for _, img := range []image.Image{scene(37, 21), translucent(37, 21), paletted(scene(37, 21), palette.WebSafe), image.NewGray16(image.Rect(0, 0, 3, 3))} {
		for _, options := range []*tiff.Options{nil, {Compression: tiff.Deflate}} {
			var file bytes.Buffer
			wantAlike(t, render(t, must(&file, tiff.Encode(&file, img, options)).Bytes(), "format=png"), img, 0.3)
		}
	}
	want := fill(imaging.New(2, 1, red), image.Rect(1, 0, 2, 1), blue)
	for name, layout := range map[string]struct {
		pixels []byte
		fields []field
	}{
		"separate planes": {[]byte{255, 0, 0, 0, 0, 255}, []field{number(273, 8, 10, 12), number(279, 2, 2, 2), number(284, 2)}},
		"differences":     {[]byte{255, 0, 0, 1, 0, 255}, []field{number(273, 8), number(279, 6), number(317, 2)}},
		"PackBits":        {[]byte{0, 255, 0xfd, 0, 0, 255}, []field{number(273, 8), number(279, 6), number(259, 32773)}},
		"low bit first":   {[]byte{0, 255, 0xbf, 0, 0, 255}, []field{number(273, 8), number(279, 6), number(259, 32773), number(266, 2)}},
		"tiles":           {[]byte{255, 0, 0, 9, 9, 9, 0, 0, 255, 9, 9, 9}, []field{number(322, 1), number(323, 2), number(324, 8, 14), number(325, 6, 6)}},
	} {
		fields := append([]field{number(256, 2), number(257, 1), number(258, 8, 8, 8), number(262, 2), number(277, 3)}, layout.fields...)
		t.Run(name, func(t *testing.T) {
			wantAlike(t, render(t, tiffOf(binary.BigEndian, layout.pixels, fields...), "format=png"), want, 0)
		})
	}
}

// bmpOf takes what follows the header: a palette, or masks.
func bmpOf(depth, compression, w, h int, extra, pixels []byte) []byte {
	file := []byte("BM")
	for _, n := range []int{0, 0, 54 + len(extra), 40, w, h, 1 | depth<<16, compression, 0, 0, 0, 0, 0} {
		file = binary.LittleEndian.AppendUint32(file, uint32(n))
	}
	return slices.Concat(file, extra, pixels)
}

func bmps() map[string][]byte {
	colours := []byte{0, 0, 255, 0, 0, 255, 0, 0, 255, 0, 0, 0, 0, 255, 255, 0}
	return map[string][]byte{
		"24 bits":    bmpOf(24, 0, 2, 2, nil, []byte{255, 0, 0, 0, 255, 255, 0, 0, 0, 0, 255, 0, 255, 0, 0, 0}),
		"top down":   bmpOf(32, 0, 2, -2, nil, colours),
		"565":        bmpOf(16, 3, 2, 2, []byte{0, 0xf8, 0, 0, 0xe0, 7, 0, 0, 0x1f, 0, 0, 0}, []byte{0x1f, 0, 0xe0, 0xff, 0, 0xf8, 0xe0, 7}),
		"4 bits":     bmpOf(4, 0, 2, 2, colours, []byte{0x23, 0, 0, 0, 0x01, 0, 0, 0}),
		"runs":       bmpOf(8, 1, 2, 2, colours, []byte{0, 3, 2, 3, 0, 0, 0, 0, 1, 0, 1, 1, 0, 1}),
		"4-bit runs": bmpOf(4, 2, 2, 2, colours, []byte{2, 0x23, 0, 0, 2, 0x01, 0, 1}),
	}
}

func TestBMPs(t *testing.T) {
	for name, file := range bmps() {
		t.Run(name, func(t *testing.T) { wantAlike(t, render(t, file, "format=png"), quadrants(2, 2), 0) })
	}
}

func TestHEICTilesOutsideACropChangeNothing(t *testing.T) {
	file, crop := shared(t, "heic/img-5195.heic"), recipe(t, "crop=500,500,40,40 format=png")
	wider := render(t, file, "crop=400,400,700,200 format=png")
	wantAlike(t, view(t, process(t, file, crop)), imaging.Crop(wider, image.Rect(100, 100, 140, 140)), 0.1)
	wantRefusal(t, failure(t, file[:len(file)/2], ""), Corrupt, "ends before")
}

// The colours are the means of the top left quarter in sharp, or in ImageMagick for HEIC and BMP.
func TestRealFilesHaveTheRightColours(t *testing.T) {
	needTurbo(t)
	for name, want := range map[string]color.NRGBA{
		"jpeg/adobergb-canon-7d.jpg":   {174, 44, 59, 255},
		"jpeg/grey-dot-gain-icc.jpg":   {113, 113, 113, 255},
		"jpeg/sampling-jpegli-xyb.jpg": {193, 193, 15, 255},
		"jpeg/icc-500k.jpg":            {0, 69, 145, 255},
		"jpeg/mpo-nintendo-3ds.mpo":    {108, 100, 87, 255},
		"png/apng-ball.png":            {247, 244, 241, 255},
		"orientation/xmp-only.png":     {235, 202, 146, 255},
		"orientation/hopper-6.webp":    {95, 73, 81, 255},
		"webp/lossy-alpha.webp":        {227, 166, 123, 255},
		"webp/animated-alpha.webp":     {215, 215, 215, 255},
		"heic/small.heif":              {58, 59, 58, 255},
		"avif/icc-exif-xmp.avif":       {141, 162, 186, 255},
		"tiff/cielab.tiff":             {103, 122, 76, 255},
		"tiff/jpeg-compressed.tif":     {95, 73, 81, 255},
		"tiff/rgb-16bit.tiff":          {165, 107, 61, 255},
		"tiff/fax4.tiff":               {128, 128, 128, 255},
		"bmp/rgba32.bmp":               {153, 145, 117, 255},
	} {
		t.Run(name, func(t *testing.T) {
			got := render(t, shared(t, name), "32x32! format=png background=white lossless=true")
			wantColour(t, imaging.Resize(imaging.Crop(got, image.Rect(0, 0, 16, 16)), 1, 1, imaging.Box), 0, 0, want, 4)
		})
	}
}

// Both files hold quadrants with the yellow one half clear. The AVIF has 10 bits, a limited range and four tiles.
func TestHEIFWithAlpha(t *testing.T) {
	want := fill(quadrants(128, 128), image.Rect(64, 64, 128, 128), color.NRGBA{255, 255, 0, 128})
	for _, name := range []string{"quadrants.heic", "grid.avif"} {
		t.Run(name, func(t *testing.T) {
			wantAlike(t, render(t, must(os.ReadFile("testdata/"+name)), "format=png"), want, 2)
		})
	}
}

// Noise is written without a search for repeats, which a pattern cannot do without.
func TestLargePNGsAreExactAndPatternsStaySmall(t *testing.T) {
	photograph := scene(400, 400)
	wantAlike(t, render(t, asPNG(photograph), ""), photograph, 0)
	pattern, tile := imaging.New(400, 400, white), scene(20, 20)
	for i := range 20 * 20 {
		draw.Draw(pattern, tile.Rect.Add(image.Pt(i%20*20, i/20*20)), tile, image.Point{}, draw.Src)
	}
	out := process(t, asPNG(pattern), Version{})
	wantAlike(t, view(t, out), pattern, 0)
	if len(out.Data) > len(pattern.Pix)/20 {
		t.Errorf("the pattern takes %d bytes", len(out.Data))
	}
}
