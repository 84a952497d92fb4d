//go:build cgo

package jpegcodec

import (
	"bytes"
	"errors"
	"image/jpeg"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops/internal/raster"
)

func drawVariant(t *rapid.T) variant {
	v := variant{
		Width: rapid.IntRange(1, 90).Draw(t, "width"), Height: rapid.IntRange(1, 90).Draw(t, "height"),
		Model:   rapid.SampledFrom([]raster.Model{raster.Gray, raster.YCbCr, raster.RGB, raster.CMYK, raster.YCCK}).Draw(t, "model"),
		Restart: rapid.IntRange(0, 5).Draw(t, "restart"), SeparateScans: rapid.Bool().Draw(t, "separate scans"),
	}
	blocks := 0
	for range v.Model.Channels() {
		s := sampling{rapid.IntRange(1, 4).Draw(t, "h"), rapid.IntRange(1, 4).Draw(t, "v")}
		v.Sampling, blocks = append(v.Sampling, s), blocks+s.h*s.v
	}
	v.SeparateScans = v.SeparateScans || blocks > 10 // The standard's limit for one scan.
	return v
}

func TestEveryVariantGivesWhatIsRequested(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawVariant(t)
		need := raster.Request{Shrink: rapid.Float64Range(0, 10).Draw(t, "shrink"), ChromaShrink: rapid.Float64Range(0, 12).Draw(t, "chroma shrink")}
		top, bottom := 0.0, float64(v.Height)
		if rapid.Bool().Draw(t, "cropped") {
			need.Region = raster.Box{Y: rapid.Float64Range(-20, bottom-1).Draw(t, "top"), W: 1, H: rapid.Float64Range(0.1, 100).Draw(t, "rows")}
			top, bottom = max(top, need.Region.Y), min(bottom, need.Region.Y+need.Region.H)
		}
		img := decoded(t, v.file(), need)
		if img.Model != v.Model {
			t.Fatalf("the model is %v", img.Model)
		}
		for c, p := range img.Planes {
			const slack = 1e-9
			if e := p.Extent; e.X != 0 || e.W < float64(v.Width)-slack || e.Y > top || e.Y+e.H < bottom-slack {
				t.Fatalf("plane %d covers only %v", c, e)
			}
			allowed := need.Shrink
			if c > 0 && v.Model == raster.YCbCr {
				allowed = max(allowed, need.ChromaShrink)
			}
			cell := max(p.Extent.W/float64(p.W), p.Extent.H/float64(p.H))
			if p.Averaged && cell > allowed+slack || cell < 8 && 2*cell < allowed-slack {
				t.Fatalf("a sample of plane %d covers %g pixels, where %g are allowed", c, cell, allowed)
			}
			if e := sceneError(c, p); e > 2 {
				t.Fatalf("plane %d is off by %.1f", c, e)
			}
		}
	})
}

func TestRealFilesMatchGo(t *testing.T) {
	for _, kind := range []string{"410", "411", "420", "422", "440", "444"} {
		for _, coding := range []string{"", ".progressive"} {
			file := shared(t, "formats/jpeg-go/video-001.q50."+kind+coding+".jpeg")
			want, err := jpeg.Decode(bytes.NewReader(file))
			if err != nil {
				t.Fatal(err)
			}
			for c, got := range decoded(t, file, raster.Request{}).Planes {
				if e := meanSquaredError(got, planesOf(want)[c]); e > 0.1 {
					t.Errorf("%s%s: plane %d has a mean squared error of %.2f", kind, coding, c, e)
				}
			}
		}
	}
}

func TestArithmeticCoding(t *testing.T) {
	file, need := shared(t, "formats/jpeg/arithmetic.jpg"), raster.Request{Shrink: 2, ChromaShrink: 4}
	want := decoded(t, shared(t, "formats/jpeg/arithmetic-huffman-counterpart.jpg"), need)
	for c, got := range decoded(t, file, need).Planes {
		if e := meanSquaredError(got, want.Planes[c]); e > 0 {
			t.Errorf("plane %d differs from its Huffman twin by %.2f", c, e)
		}
	}
	if _, err := decode(file[:len(file)/2], need); !errors.Is(err, raster.ErrCutShort) {
		t.Errorf("half the file gives %v", err)
	}
}

func TestOnlyALossInTheLastUnitIsForgiven(t *testing.T) {
	file := encoded(t, picture(raster.YCbCr, 640, 416, Chroma420, 30), Options{Quality: 90})
	perUnit := len(file) / (40 * 26)
	for _, need := range []raster.Request{{}, {Shrink: 8, ChromaShrink: 16}} {
		got, want := decoded(t, file[:len(file)-2-perUnit/10], need), decoded(t, file, need)
		if e := meanSquaredError(got.Planes[0], want.Planes[0]); e > 0 {
			t.Errorf("luma has a mean squared error of %g", e)
		}
		for _, units := range []int{2, 20, 60} {
			if _, err := decode(file[:len(file)-units*perUnit], need); !errors.Is(err, raster.ErrCutShort) {
				t.Errorf("a loss of %d units gives %v", units, err)
			}
		}
	}
	decoded(t, shared(t, "formats/jpeg/no-eoi-sony-xperia.jpg"), raster.Request{Shrink: 3})
}

func TestACropDoesNotHideBytesLostAboveIt(t *testing.T) {
	for _, progressive := range []bool{false, true} {
		file := encoded(t, picture(raster.YCbCr, 320, 480, Chroma420, 30), Options{Quality: 90, Progressive: progressive})
		at := bytes.Index(file, []byte{0xff, markerSOS}) + 100
		damaged := slices.Concat(file[:at], file[at+len(file)/100:])
		for _, need := range []raster.Request{{}, {Region: raster.Box{W: 320, H: 200}}} {
			if _, err := decode(damaged, need); err == nil {
				t.Errorf("progressive %v, %+v: the loss went unnoticed", progressive, need)
			}
		}
	}
}

func TestReductionDoesNotFoldFineDetailIntoPatterns(t *testing.T) {
	stripes := picture(raster.Gray, 64, 8, Chroma420, 0)
	for y := range 8 {
		for x := range 64 {
			stripes.Planes[0].Row(y)[x] = byte(128.5 + 100*math.Cos(float64(2*x+1)*6*math.Pi/16))
		}
	}
	for _, progressive := range []bool{false, true} {
		got := decoded(t, encoded(t, stripes, Options{Quality: 100, Progressive: progressive}), raster.Request{Shrink: 2}).Planes[0].Row(0)
		if slices.Min(got) < 127 || slices.Max(got) > 129 {
			t.Errorf("progressive %v: got %v, want flat grey", progressive, got)
		}
	}
}

func TestScansAreSkippedOnlyWhereTheyCannotShow(t *testing.T) {
	cases := []struct {
		name       string
		source     int // The original's quality.
		need       raster.Request
		mostRead   float64 // The share of the file.
		worstError float64
	}{
		{"lossless output", 95, raster.Request{Shrink: 4}, 1, 0},
		{"a coarse original at full size", 60, raster.Request{Shrink: 1, Quality: 80}, 1, 0},
		{"fine output", 90, raster.Request{Shrink: 1, Quality: 98}, 1, 0},
		{"a fine original", 98, raster.Request{Shrink: 2, ChromaShrink: 4, Quality: 80}, 0.9, 0.7},
		{"a thumbnail", 90, raster.Request{Shrink: 8, ChromaShrink: 16, Quality: 80}, 0.2, 0.7},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file := encoded(t, picture(raster.YCbCr, 320, 240, Chroma420, 30), Options{Quality: c.source, Progressive: true})
			h, _ := ReadHeader(file)
			read := len(file)
			for _, s := range h.script.scans {
				read -= s.end - s.start
			}
			for _, s := range h.layout(c.need, raster.YCbCr).neededScans(h.script, c.need.Quality) {
				read += s.end - s.start
			}
			if share := float64(read) / float64(len(file)); share > c.mostRead || c.mostRead == 1 && share < 1 {
				t.Errorf("%.2f of the file is read", share)
			}
			exact := c.need
			exact.Quality = 0
			want := decoded(t, file, exact)
			for i, got := range decoded(t, file, c.need).Planes {
				if e := meanSquaredError(got, want.Planes[i]); e > c.worstError {
					t.Errorf("plane %d has a mean squared error of %.2f", i, e)
				}
			}
		})
	}
}

func TestTheLibraryStopsAtTheCancelledFlag(t *testing.T) {
	for _, progressive := range []bool{false, true} {
		file := encoded(t, picture(raster.Gray, 16, 16, Chroma420, 0), Options{Quality: 80, Progressive: progressive})
		h, _ := ReadHeader(file)
		j := newJob()
		j.c.cancelled = 1
		if _, err := j.decode(t.Context(), h, file, raster.Request{}, newArena()); err == nil {
			t.Errorf("progressive %v: the picture was decoded", progressive)
		}
	}
}

// FuzzDecode looks for crashes where Go's reading of a file and the library's part ways.
func FuzzDecode(f *testing.F) {
	img := picture(raster.YCbCr, 24, 40, Chroma420, 20)
	progressive, err := EncodePlanes(f.Context(), img, Options{Quality: 95, Progressive: true}, newArena())
	if err != nil {
		f.Fatal(err)
	}
	f.Add(progressive, uint8(4))
	f.Add(variant{Width: 30, Height: 20, Model: raster.YCbCr, Sampling: []sampling{{2, 2}, {1, 1}, {1, 2}}, Restart: 1}.file(), uint8(2))
	f.Add(variant{Width: 9, Height: 50, Model: raster.CMYK, Sampling: []sampling{{3, 1}, {1, 4}, {1, 1}, {2, 2}}, SeparateScans: true}.file(), uint8(0x31))
	f.Fuzz(func(t *testing.T, file []byte, shape uint8) {
		h, err := ReadHeader(file)
		if err != nil || h.Width*h.Height > 1<<18 {
			return
		}
		shrink, top := float64(shape&15), float64(shape>>4)
		need := raster.Request{Shrink: shrink, ChromaShrink: 2 * shrink, Quality: 80, Region: raster.Box{Y: 4 * top, W: 1, H: top}}
		if img, err := h.Decode(t.Context(), file, need, newArena()); err == nil && len(img.Planes) != img.Model.Channels() {
			t.Errorf("%d planes in model %v", len(img.Planes), img.Model)
		}
		need.Quality = 0 // No scan is skipped.
		compareWithOneDecoder(t, h, file, need)
	})
}
