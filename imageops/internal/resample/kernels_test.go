package resample

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func noise(seed uint64, n int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	b := make([]byte, n)
	for i := range b {
		// Many extremes, so that sums overshoot both ways.
		b[i] = byte(min(max(random.IntN(512)-128, 0), 255))
	}
	return b
}

// rows draws a buffer that ends with its last row, at any alignment and stride.
func rows(t *rapid.T, name string, width, height int) (pix []byte, stride int) {
	offset := rapid.IntRange(0, 63).Draw(t, name+" alignment")
	stride = width + rapid.IntRange(0, 70).Draw(t, name+" margin")
	return noise(rapid.Uint64().Draw(t, name+" seed"), offset+(height-1)*stride+width)[offset:], stride
}

func forEachVectorised(t *testing.T, property func(t *rapid.T, k kernels)) {
	t.Helper()
	if len(vectorised()) == 0 {
		t.Skipf("this build has no assembly for this %s processor", runtime.GOARCH)
	}
	for _, k := range vectorised() {
		t.Run(k.name, rapid.MakeCheck(func(t *rapid.T) { property(t, k) }))
	}
}

func TestAssemblyFiltersAsGoDoes(t *testing.T) {
	forEachVectorised(t, func(t *rapid.T, k kernels) {
		width, outputs := block*rapid.IntRange(1, 7).Draw(t, "blocks"), rapid.IntRange(1, 9).Draw(t, "outputs")
		blend := table{taps: 2 * rapid.IntRange(1, 20).Draw(t, "pairs")}
		blend.starts = rapid.SliceOfN(rapid.Int32Range(0, 20), outputs, outputs).Draw(t, "starts")
		slices.Sort(blend.starts)
		if rapid.Bool().Draw(t, "mirrored") {
			slices.Reverse(blend.starts)
		}
		blend.weights = rapid.SliceOfN(rapid.Int16(), outputs*blend.taps, outputs*blend.taps).Draw(t, "weights")
		src, srcStride := rows(t, "src", width, int(slices.Max(blend.starts))+blend.taps)
		got, dstStride := rows(t, "dst", width, outputs)
		want := bytes.Clone(got)

		k.filter(got, dstStride, src, srcStride, width, blend)
		filterGo(want, dstStride, src, srcStride, width, blend)
		if !bytes.Equal(got, want) {
			t.Fatalf("got\n%v\nwant\n%v", got, want)
		}
	})
}

func TestAssemblyTransposesAsGoDoes(t *testing.T) {
	forEachVectorised(t, func(t *rapid.T, k kernels) {
		width, height := block*rapid.IntRange(1, 4).Draw(t, "across"), block*rapid.IntRange(1, 4).Draw(t, "down")
		src, srcStride := rows(t, "src", width, height)
		got, dstStride := rows(t, "dst", height, width)
		want := bytes.Clone(got)

		k.transpose(got, dstStride, src, srcStride, width, height)
		transposeGo(want, dstStride, src, srcStride, width, height)
		if !bytes.Equal(got, want) {
			t.Fatalf("got\n%v\nwant\n%v", got, want)
		}
	})
}
