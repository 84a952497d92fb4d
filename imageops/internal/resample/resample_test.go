package resample

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math"
	"runtime"
	"testing"

	"github.com/disintegration/imaging"
	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/internal/buffer"
)

func whole(w, h int) raster.Box { return raster.Box{W: float64(w), H: float64(h)} }

// plane is noise throughout, margins included.
func plane(w, h int, extent raster.Box, seed uint64) raster.Plane {
	p := (&raster.Arena{Pool: new(buffer.Pool)}).Plane(w, h, extent)
	copy(p.Pix, noise(seed, len(p.Pix)))
	return p
}

// texture is noise that stays clear of black and white, where the order of the two passes would matter.
func texture(w, h int, seed uint64) raster.Plane {
	p := plane(w, h, whole(w, h), seed)
	for y := range h {
		for x, v := range p.Row(y) {
			p.Row(y)[x] = 80 + v/3
		}
	}
	return p
}

func asImage(p raster.Plane) *image.Gray {
	return &image.Gray{Pix: p.Pix, Stride: p.Stride, Rect: image.Rect(0, 0, p.W, p.H)}
}

func worstDifference(got raster.Plane, want *image.NRGBA) (worst int) {
	for y := range got.H {
		for x, v := range got.Row(y) {
			d := int(v) - int(want.NRGBAAt(x, y).R)
			worst = max(worst, d, -d)
		}
	}
	return worst
}

func resize(t rapid.TB, r *Resampler, src raster.Plane, o raster.Orientation, w, h int, extent raster.Box) raster.Plane {
	t.Helper()
	dst := plane(w, h, extent, 1)
	if err := r.Resize(context.Background(), dst, src, o); err != nil {
		t.Fatal(err)
	}
	return dst
}

func side(t *rapid.T, name string) int { return rapid.IntRange(1, 150).Draw(t, name) }

func TestResizeMatchesImaging(t *testing.T) {
	r := New()
	rapid.Check(t, func(t *rapid.T) {
		src := texture(side(t, "width"), side(t, "height"), rapid.Uint64().Draw(t, "seed"))
		w, h := side(t, "new width"), side(t, "new height")
		got := resize(t, r, src, 0, w, h, src.Extent)
		if worst := worstDifference(got, imaging.Resize(asImage(src), w, h, imaging.Lanczos)); worst > 2 {
			t.Fatalf("a sample is off by %d", worst)
		}
	})
}

func TestTurningAndCroppingAreExact(t *testing.T) {
	turns := []func(image.Image) *image.NRGBA{
		imaging.Clone, imaging.Clone, imaging.FlipH, imaging.Rotate180, imaging.FlipV,
		imaging.Transpose, imaging.Rotate270, imaging.Transverse, imaging.Rotate90,
	}
	r := New()
	rapid.Check(t, func(t *rapid.T) {
		o := raster.Orientation(rapid.IntRange(0, 8).Draw(t, "orientation"))
		src := plane(side(t, "width"), side(t, "height"), raster.Box{}, 2)
		width, height := o.Size(src.W, src.H)
		src.Extent = whole(width, height)
		x, y := rapid.IntRange(0, width-1).Draw(t, "x"), rapid.IntRange(0, height-1).Draw(t, "y")
		w, h := rapid.IntRange(1, width-x).Draw(t, "w"), rapid.IntRange(1, height-y).Draw(t, "h")
		got := resize(t, r, src, o, w, h, raster.Box{X: float64(x), Y: float64(y), W: float64(w), H: float64(h)})
		if worst := worstDifference(got, imaging.Crop(turns[o](asImage(src)), image.Rect(x, y, x+w, y+h))); worst > 0 {
			t.Fatalf("a sample is off by %d", worst)
		}
	})
}

func TestFractionalCropLandsBetweenPixels(t *testing.T) {
	src := plane(60, 4, whole(60, 4), 3)
	for y := range src.H {
		for x := range src.W {
			src.Row(y)[x] = byte(4 * x)
		}
	}
	got := resize(t, New(), src, 0, 20, 4, raster.Box{X: 10.5, W: 40, H: 4})
	for x, v := range got.Row(1) {
		if want := 44 + 8*x; int(v) != want {
			t.Errorf("sample %d is %d, want %d", x, v, want)
		}
	}
}

func TestFlatStaysFlatWhateverTheMargins(t *testing.T) {
	r := New()
	rapid.Check(t, func(t *rapid.T) {
		w, h, level := rapid.IntRange(1, 3000).Draw(t, "width"), rapid.IntRange(1, 9).Draw(t, "height"), rapid.Byte().Draw(t, "level")
		src := plane(w, h, whole(1, 1), 4)
		src.Averaged = rapid.Bool().Draw(t, "averaged")
		for y := range h {
			copy(src.Row(y), bytes.Repeat([]byte{level}, w))
		}
		// A crop may overhang, as halved chroma does.
		crop := raster.Box{X: rapid.Float64Range(0, 0.99).Draw(t, "x"), W: rapid.Float64Range(0.001, 1).Draw(t, "w"), H: 1}
		got := resize(t, r, src, raster.Orientation(rapid.IntRange(1, 8).Draw(t, "orientation")), side(t, "new width"), side(t, "new height"), crop)
		for y := range got.H {
			if bytes.Count(got.Row(y), []byte{level}) != got.W {
				t.Fatalf("row %d is %v, want all %d", y, got.Row(y), level)
			}
		}
	})
}

func TestEveryKernelGivesTheSamePictureAtEveryWidth(t *testing.T) {
	all := available()
	portable := &Resampler{kernels: all[len(all)-1], curve: newCurve()}
	for _, k := range vectorised() {
		r := &Resampler{kernels: k, curve: portable.curve}
		for width := 1; width <= 2*strip+3; width++ {
			src, o := plane(width, 2*strip+4-width, whole(1, 1), 5), raster.Orientation(width%8+1)
			w, h := width*37%131+1, width*53%131+1
			got, want := resize(t, r, src, o, w, h, src.Extent), resize(t, portable, src, o, w, h, src.Extent)
			if worstDifference(got, imaging.Clone(asImage(want))) > 0 {
				t.Fatalf("%s differs from portable Go at width %d", k.name, width)
			}
		}
	}
}

func TestAveragedPlanesRegainTheirDetail(t *testing.T) {
	const size, averaging, reduced = 256, 4, 60
	full, small := plane(size, 1, whole(size, 1), 6), plane(size/averaging, 1, whole(size, 1), 6)
	wave := func(x int) float64 { return 128 + 100*math.Sin(float64(x)/2.5) }
	for x := range size {
		full.Pix[x] = byte(math.Round(wave(x)))
	}
	for x := range small.W {
		small.Pix[x] = byte(math.Round((wave(4*x) + wave(4*x+1) + wave(4*x+2) + wave(4*x+3)) / averaging))
	}
	r := New()
	want := imaging.Clone(asImage(resize(t, r, full, 0, reduced, 1, full.Extent)))
	plain := worstDifference(resize(t, r, small, 0, reduced, 1, full.Extent), want)
	small.Averaged = true
	if restored := worstDifference(resize(t, r, small, 0, reduced, 1, full.Extent), want); restored >= plain {
		t.Errorf("the error is %d, and %d without the correction", restored, plain)
	}
}

func TestBlurMatchesImaging(t *testing.T) {
	r := New()
	rapid.Check(t, func(t *rapid.T) {
		src := texture(rapid.IntRange(1, 80).Draw(t, "width"), rapid.IntRange(1, 80).Draw(t, "height"), 7)
		sigma := rapid.Float64Range(0, 20).Draw(t, "sigma")
		got := plane(src.W, src.H, src.Extent, 8)
		if err := r.Blur(context.Background(), got, src, sigma, sigma); err != nil {
			t.Fatal(err)
		}
		want := imaging.Clone(asImage(src))
		if sigma > 0.01 {
			want = imaging.Blur(want, sigma)
		}
		if worst := worstDifference(got, want); worst > 1 {
			t.Fatalf("a sample is off by %d", worst)
		}
	})
}

func TestResizeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := New().Resize(ctx, texture(9, 9, 1), texture(20, 20, 1), 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMemoryBoundsResize(t *testing.T) {
	for _, sides := range [][2]int{{20000, 10}, {10, 20000}, {9000, 8999}, {9000, 8000}, {20000, 19999}, {1, 1}} {
		for _, rough := range []bool{false, true} {
			r, src, dst := New(), plane(sides[0], 2, whole(1, 1), 1), plane(sides[1], 2, whole(1, 1), 1)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if err := r.resize(t.Context(), dst, src, 0, rough); err != nil {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&after)
			if used, bound := after.TotalAlloc-before.TotalAlloc, Memory(sides[0], sides[1]); float64(used) > float64(bound) {
				t.Errorf("%d to %d, rough %v, allocates %d bytes, over the bound of %d", sides[0], sides[1], rough, used, bound)
			}
		}
	}
}

func TestTableCacheIsBounded(t *testing.T) {
	r := New()
	for out := 900; out < 1100; out++ {
		r.tables.get(newAxis(2000, out, 0, 1, false, false), r.curve)
	}
	held := 0
	for _, table := range r.tables.tables {
		held += 4*len(table.starts) + 2*len(table.weights)
	}
	if held == 0 || held > maxCachedBytes {
		t.Errorf("the cache holds %d bytes", held)
	}
}
