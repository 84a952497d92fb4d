//go:build cgo

package jpegcodec

import (
	"context"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// compareWithOneDecoder wants the same planes from scans abreast as from the library's own way, wherever that works.
func compareWithOneDecoder(t rapid.TB, h *Header, file []byte, need raster.Request) {
	t.Helper()
	plain := *h
	plain.script = nil
	want, err := plain.Decode(context.Background(), file, need, newArena())
	if err != nil {
		return
	}
	got, err := h.Decode(context.Background(), file, need, newArena())
	if err != nil {
		t.Fatal(err)
	}
	for c, p := range got.Planes {
		if e := meanSquaredError(p, want.Planes[c]); e > 0 {
			t.Fatalf("plane %d has a mean squared error of %g", c, e)
		}
	}
}

func TestScansAbreastGiveWhatOneDecoderDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := rapid.SampledFrom([]raster.Model{raster.Gray, raster.YCbCr}).Draw(t, "model")
		chroma := rapid.SampledFrom([]Chroma{Chroma420, Chroma422, Chroma444}).Draw(t, "chroma")
		width, height := rapid.IntRange(1, 120).Draw(t, "width"), rapid.IntRange(1, 120).Draw(t, "height")
		file := encoded(t, picture(model, width, height, chroma, 40), Options{Quality: rapid.IntRange(1, 100).Draw(t, "quality"), Chroma: chroma, Progressive: true})
		h, err := ReadHeader(file)
		if err != nil || h.script == nil {
			t.Fatalf("the file has no script: %v", err)
		}
		need := raster.Request{
			Shrink: rapid.Float64Range(0, 10).Draw(t, "shrink"), ChromaShrink: rapid.Float64Range(0, 20).Draw(t, "chroma shrink"),
			Region: raster.Box{Y: rapid.Float64Range(0, float64(height)).Draw(t, "top"), W: 1, H: rapid.Float64Range(0, 120).Draw(t, "rows")},
		}
		decoded(t, file, need)
		compareWithOneDecoder(t, h, file, need)
	})
}

func TestDamageToAnyScanIsReported(t *testing.T) {
	file := encoded(t, picture(raster.YCbCr, 200, 160, Chroma420, 40), Options{Quality: 95, Progressive: true})
	h, _ := ReadHeader(file)
	for i, s := range h.script.scans {
		middle := (s.start + s.end) / 2
		if _, err := decode(slices.Concat(file[:middle], file[s.end:]), raster.Request{}); err == nil {
			t.Errorf("scan %d lost its second half unnoticed", i)
		}
		if _, err := decode(file[:middle], raster.Request{}); !errors.Is(err, raster.ErrCutShort) {
			t.Errorf("a cut in scan %d gives %v", i, err)
		}
	}
}

func TestAFileWithVeryManyScansGetsOneDecoder(t *testing.T) {
	file := encoded(t, picture(raster.Gray, 40, 40, Chroma420, 40), Options{Quality: 90, Progressive: true})
	h, _ := ReadHeader(file)
	first := h.script.scans[0]
	padded := slices.Concat(file[:first.start], slices.Repeat(file[first.start:first.end], mostScans), file[first.start:])
	if h, _ := ReadHeader(padded); h.script != nil {
		t.Errorf("%d scans would each get a decoder", len(h.script.scans))
	}
	if e := meanSquaredError(decoded(t, padded, raster.Request{}).Planes[0], decoded(t, file, raster.Request{}).Planes[0]); e > 0 {
		t.Errorf("the mean squared error is %g", e)
	}
}

func TestAProgressiveFileNeedsLittleMoreMemoryThanABaselineOne(t *testing.T) {
	img, need := picture(raster.YCbCr, 2000, 1500, Chroma420, 0), raster.Request{Shrink: 2, ChromaShrink: 4}
	baseline, _ := ReadHeader(encoded(t, img, Options{Quality: 80}))
	progressive, _ := ReadHeader(encoded(t, img, Options{Quality: 80, Progressive: true}))
	if extra := progressive.Memory(need) - baseline.Memory(need); extra > 1<<20 {
		t.Errorf("it needs %d bytes more", extra)
	}
}
