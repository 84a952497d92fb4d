package jpegcodec

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// These tests hold with and without cgo.

func TestPlanesSurviveEncodingAtAnySize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := rapid.SampledFrom([]raster.Model{raster.Gray, raster.YCbCr}).Draw(t, "model")
		width, height := rapid.IntRange(1, 70).Draw(t, "width"), rapid.IntRange(1, 70).Draw(t, "height")
		options := Options{Quality: 95}
		if _, turbo := Library(); turbo {
			options.Chroma, options.Progressive = Chroma(rapid.IntRange(0, 2).Draw(t, "chroma")), rapid.Bool().Draw(t, "progressive")
		}
		file := encoded(t, picture(model, width, height, options.Chroma, 0), options)
		if progressive := bytes.Contains(file, []byte{0xff, markerSOF0 + 2}); progressive != options.Progressive {
			t.Fatalf("progressive is %v", progressive)
		}
		// Go's decoder is the independent reader.
		img, err := jpeg.Decode(bytes.NewReader(file))
		if err != nil || img.Bounds() != image.Rect(0, 0, width, height) {
			t.Fatalf("got %v, %v", img, err)
		}
		got, want := planesOf(img), picture(model, width, height, options.Chroma, 0).Planes
		for c := range want {
			if got[c].W != want[c].W || got[c].H != want[c].H || meanSquaredError(got[c], want[c]) > 2 {
				t.Fatalf("plane %d is %dx%d and differs from the %dx%d written", c, got[c].W, got[c].H, want[c].W, want[c].H)
			}
		}
	})
}

func planesOf(img image.Image) []raster.Plane {
	w, h := img.Bounds().Dx(), img.Bounds().Dy()
	if gray, ok := img.(*image.Gray); ok {
		return []raster.Plane{{Pix: gray.Pix, Stride: gray.Stride, W: w, H: h}}
	}
	c := img.(*image.YCbCr)
	last := c.COffset(w-1, h-1)
	chroma := func(pix []byte) raster.Plane {
		return raster.Plane{Pix: pix, Stride: c.CStride, W: last%c.CStride + 1, H: last/c.CStride + 1}
	}
	return []raster.Plane{{Pix: c.Y, Stride: c.YStride, W: w, H: h}, chroma(c.Cb), chroma(c.Cr)}
}

func TestNoiseSurvivesTheHighestQuality(t *testing.T) {
	want := picture(raster.Gray, 300, 200, Chroma420, 400)
	got := decoded(t, encoded(t, want, Options{Quality: 100}), raster.Request{})
	if e := meanSquaredError(got.Planes[0], want.Planes[0]); e > 0.5 {
		t.Errorf("the mean squared error is %.2f", e)
	}
}

func TestEncodeRGBAWritesColourAndSegments(t *testing.T) {
	pixels := image.NewRGBA(image.Rect(0, 0, 21, 13))
	copy(pixels.Pix, bytes.Repeat([]byte{200, 40, 90, 255}, 21*13))
	long := bytes.Repeat([]byte("x"), MaxPayload)
	file, err := EncodeRGBA(t.Context(), pixels, Options{Quality: 90, Segments: []Segment{{1, []byte("first")}, {13, long}}}, newArena())
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(file, slices.Concat(segment(0xe1, []byte("first")...), segment(0xed, long...))) {
		t.Error("the segments are missing")
	}
	img, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if c := color.RGBAModel.Convert(img.At(20, 12)).(color.RGBA); c.R-198 > 4 || c.G-38 > 4 || c.B-88 > 4 {
		t.Errorf("the colour is %v", c)
	}
}

func TestHarmlessOdditiesDecodeAsTheCleanFile(t *testing.T) {
	clean := encoded(t, picture(raster.YCbCr, 90, 70, Chroma420, 20), Options{Quality: 80})
	scan := bytes.Index(clean, []byte{0xff, markerSOS})
	odd := map[string][]byte{
		"stray bytes between segments": slices.Concat(clean[:scan], []byte{1, 2, 3}, clean[scan:]),
		"fill bytes before a marker":   slices.Concat(clean[:scan], []byte{0xff, 0xff}, clean[scan:]),
		"a scan header ending in zero": slices.Concat(clean[:scan+11], []byte{0, 0, 0}, clean[scan+14:]),
		"no end marker":                clean[:len(clean)-2],
		"a video after the picture":    slices.Concat(clean, []byte("\x00\x00\x00\x18ftypmp42\xff\xda\x00\x02\xff\xd8")),
		"zeros after the picture":      slices.Concat(clean, make([]byte, 5000)),
	}
	want := decoded(t, clean, raster.Request{})
	for name, file := range odd {
		t.Run(name, func(t *testing.T) {
			for c, got := range decoded(t, file, raster.Request{}).Planes {
				if meanSquaredError(got, want.Planes[c]) > 0 {
					t.Errorf("plane %d differs", c)
				}
			}
		})
	}
}

func TestAPictureCutShortIsRefused(t *testing.T) {
	img := picture(raster.YCbCr, 64, 96, Chroma420, 20)
	files := [][]byte{
		encoded(t, img, Options{Quality: 90}),
		variant{Width: 64, Height: 96, Model: raster.YCbCr, Sampling: []sampling{{1, 1}, {1, 1}, {1, 1}}, Restart: 2}.file(),
	}
	if _, turbo := Library(); turbo {
		files = append(files, encoded(t, img, Options{Quality: 90, Progressive: true}),
			variant{Width: 64, Height: 96, Model: raster.YCbCr, Sampling: []sampling{{2, 2}, {1, 1}, {1, 1}}, SeparateScans: true}.file())
	}
	// What is skipped for speed must not hide the cut.
	needs := []raster.Request{{}, {Shrink: 8, Quality: 80, Region: raster.Box{W: 8, H: 8}}}
	for n, file := range files {
		for end := 3; end < len(file)-4; end += 3 + 2*(len(file)/800) {
			for _, tail := range [][]byte{nil, make([]byte, 3000)} {
				if _, err := decode(slices.Concat(file[:end], tail), needs[end%2]); err == nil {
					t.Fatalf("file %d decodes from %d of its %d bytes and %d zeros", n, end, len(file), len(tail))
				}
			}
		}
	}
}

func TestCancellationStopsTheCodec(t *testing.T) {
	img := picture(raster.YCbCr, 64, 64, Chroma420, 20)
	file := encoded(t, img, Options{Quality: 80})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := EncodePlanes(ctx, img, Options{Quality: 80}, newArena()); !errors.Is(err, context.Canceled) {
		t.Errorf("encoding gave %v", err)
	}
	h, _ := ReadHeader(file)
	if _, err := h.Decode(ctx, file, raster.Request{}, newArena()); !errors.Is(err, context.Canceled) {
		t.Errorf("decoding gave %v", err)
	}
}

// Everything large that libjpeg-turbo uses is lent from Go, so this counts it too.
func TestMemoryBoundsDecode(t *testing.T) {
	_, turbo := Library()
	for _, progressive := range slices.Compact([]bool{false, turbo}) {
		file := encoded(t, picture(raster.YCbCr, 1500, 700, Chroma420, 5), Options{Quality: 80, Progressive: progressive})
		h, _ := ReadHeader(file)
		for _, need := range []raster.Request{{}, {Shrink: 2, ChromaShrink: 4}, {Shrink: 9}, {Region: raster.Box{W: 9, H: 9}}} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			decoded(t, file, need)
			runtime.ReadMemStats(&after)
			if used, bound := int64(after.TotalAlloc-before.TotalAlloc), h.Memory(need); used > bound || bound > 3*used+1<<20 {
				t.Errorf("progressive %v, %+v: %d bytes were allocated, and the bound is %d", progressive, need, used, bound)
			}
		}
	}
}
