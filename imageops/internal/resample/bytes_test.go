package resample

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops/internal/raster"
)

func resizeRoughly(t *rapid.T, r *Resampler, src raster.Plane, o raster.Orientation, w, h int) raster.Plane {
	dst := plane(w, h, src.Extent, 1)
	if err := r.ResizeRoughly(t.Context(), dst, src, o); err != nil {
		t.Fatal(err)
	}
	return dst
}

func TestUsualShrinksAreMultipliedAsBytes(t *testing.T) {
	r := New()
	for _, in := range []int{1400, 1632, 2016, 2400, 3600, 4800} {
		for _, averaged := range []bool{false, true} {
			a := newAxis(in, 1200, 0, 1, false, averaged)
			if r.tables.get(a, r.curve).bytes != nil {
				t.Errorf("%+v was rounded to bytes unasked", a)
			}
			if a.rough = true; r.tables.get(a, r.curve).bytes == nil {
				t.Errorf("%+v was not rounded to bytes", a)
			}
		}
	}
}

// The weights reach past the limits, and the first two columns are the worst pictures for them.
func TestNoTableThatPassesAsBytesOverflows(t *testing.T) {
	forEachVectorised(t, func(t *rapid.T, k kernels) {
		weights := make([]int16, 2*rapid.IntRange(1, mostByteTaps/2).Draw(t, "pairs"))
		tap := rapid.IntRange(0, len(weights)-1)
		pair, share := tap.Draw(t, "pair")/2, rapid.Int16Range(0, 64).Draw(t, "share")
		weights[pair], weights[pair+len(weights)/2] = 64+share, 64-share
		for _, moved := range rapid.SliceOfN(rapid.Int16Range(0, 70), 0, 4).Draw(t, "moved") {
			weights[tap.Draw(t, "from")] -= moved
			weights[tap.Draw(t, "to")] += moved
		}
		if slices.Max(weights) > 255 || slices.Min(weights) < -255 {
			return // Not even words hold them.
		}
		src := noise(1, len(weights)*block)
		for j, w := range weights {
			weights[j] <<= weightBits - byteWeightBits
			src[j*block] = 255 * byte(min(max(w, 0), 1))
			src[j*block+1] = ^src[j*block]
		}
		blend := table{starts: []int32{0}, weights: weights, taps: len(weights)}
		blend.bytes = blend.asBytes()
		got, want := make([]byte, block), make([]byte, block)
		k.filter(got, block, src, block, block, blend)
		filterGo(want, block, src, block, block, blend)
		if !bytes.Equal(got, want) {
			t.Fatalf("got\n%v\nwant\n%v", got, want)
		}
	})
}

func TestEveryKernelGivesTheSameRoughPicture(t *testing.T) {
	all := available()
	portable := &Resampler{kernels: all[len(all)-1], curve: newCurve()}
	forEachVectorised(t, func(t *rapid.T, k kernels) {
		w, h, o := side(t, "new width"), side(t, "new height"), raster.Orientation(rapid.IntRange(1, 8).Draw(t, "orientation"))
		across, down := o.Size(w*rapid.IntRange(10, 50).Draw(t, "tenths across")/10, h*rapid.IntRange(10, 50).Draw(t, "tenths down")/10)
		src := plane(across, down, whole(1, 1), 5)
		src.Averaged = rapid.Bool().Draw(t, "averaged")
		got, want := resizeRoughly(t, &Resampler{kernels: k, curve: portable.curve}, src, o, w, h), resizeRoughly(t, portable, src, o, w, h)
		if worstDifference(got, imaging.Clone(asImage(want))) > 0 {
			t.Fatal("it differs from portable Go")
		}
	})
}

func squaredError(want raster.Plane, got image.Image) (sum float64) {
	pixels := imaging.Clone(got)
	for y := range want.H {
		for x, v := range want.Row(y) {
			d := float64(v) - float64(pixels.NRGBAAt(x, y).R)
			sum += d * d
		}
	}
	return sum
}

// Noise from black to white is the hardest picture.
func TestARoughResizeErrsFarLessThanAJPEGAndNotAtAllOnFlatAreas(t *testing.T) {
	r := New()
	rapid.Check(t, func(t *rapid.T) {
		const out = 50
		in := rapid.IntRange(out, 6*out).Draw(t, "side")
		src := plane(in, in, whole(1, 1), rapid.Uint64().Draw(t, "seed"))
		got, want := resizeRoughly(t, r, src, 0, out, out), resize(t, r, src, 0, out, out, src.Extent)
		var file bytes.Buffer
		if err := jpeg.Encode(&file, asImage(want), &jpeg.Options{Quality: 85}); err != nil {
			t.Fatal(err)
		}
		saved, err := jpeg.Decode(&file)
		if err != nil {
			t.Fatal(err)
		}
		if rough, lossy := squaredError(want, asImage(got)), squaredError(want, saved); rough > lossy/10 {
			t.Fatalf("the squared error is %.0f, and a JPEG's %.0f", rough, lossy)
		}
		level := rapid.Byte().Draw(t, "level")
		copy(src.Pix, bytes.Repeat([]byte{level}, len(src.Pix)))
		flat := resizeRoughly(t, r, src, 0, out, out)
		for y := range out {
			if bytes.Count(flat.Row(y), []byte{level}) != out {
				t.Fatalf("row %d is %v, want all %d", y, flat.Row(y), level)
			}
		}
	})
}
