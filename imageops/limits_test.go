package imageops

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// samples holds a file of each format, made from one picture.
func samples(t *testing.T, w, h int) map[string][]byte {
	t.Helper()
	source := asPNG(translucent(w, h))
	files := map[string][]byte{
		"animation": asGIF(blinker()), "bmp": bmpOf(24, 0, w, h, nil, make([]byte, 4*w*h)), "P3": withProfile(asJPEG(scene(w, h)), displayP3()),
		"tiff": tiffOf(binary.BigEndian, make([]byte, w*h), number(256, w), number(257, h), number(258, 8), number(273, 8), number(279, w*h)),
	}
	for _, format := range []Format{JPEG, PNG, GIF, WebP, AVIF} {
		files[string(format)] = process(t, source, Version{Format: format}).Data
	}
	return files
}

func TestLimitsAreCheckedFromTheHeader(t *testing.T) {
	for name, file := range samples(t, 40, 30) {
		t.Run(name, func(t *testing.T) {
			_, err := NewProcessor(Limits{MaxPixels: 40*30 - 1}).Inspect(file)
			wantRefusal(t, err, TooLarge, "40x30")
			must(NewProcessor(Limits{MaxPixels: 40 * 30}).Inspect(file))
		})
	}
	_, err := NewProcessor(Limits{MaxFrames: 4}).Inspect(asGIF(blinker()))
	wantRefusal(t, err, TooLarge, "5 frames")
	_, err = NewProcessor(Limits{MaxPixels: 1200}).Process(t.Context(), asGIF(blinker()), []Version{recipe(t, "200%")})
	wantRefusal(t, err, TooLarge, "animated")
	wantRefusal(t, failure(t, asPNG(quadrants(2000, 4)), "fit:x200 format=webp"), TooLarge, "WebP")
	_, err = NewProcessor(Limits{MaxScans: 2}).Inspect(shared(t, "jpeg/dci-p3.jpg"))
	wantRefusal(t, err, TooLarge, "scans")
	wantRefusal(t, failure(t, shared(t, "jpeg/280mp-grey.jpg"), ""), TooLarge, "256 megapixels")
}

// A new Processor has empty pools, so all that it allocates is an upper bound on what it holds at once in Go.
func TestMemoryCoversWhatIsAllocated(t *testing.T) {
	if slices.ContainsFunc(Codecs(), func(c Codec) bool { return strings.Contains(c.Library, "a built-in ") }) {
		t.Skip("the stand-ins allocate far more in all than they hold at once")
	}
	for name, file := range samples(t, 250, 200) {
		for _, text := range []string{"fit:900x900 format=jpeg", "pad:500x500 format=png blur=2 sharpen=1 grayscale=true", "50% format=gif"} {
			p, versions := NewProcessor(Limits{}), []Version{recipe(t, text)}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			must(p.Process(t.Context(), file, versions))
			runtime.ReadMemStats(&after)
			if used, promised := int64(after.TotalAlloc-before.TotalAlloc), must(p.Inspect(file)).Memory(versions); used > promised {
				t.Errorf("%s, %s: allocated %d bytes, and promised %d", name, text, used, promised)
			}
		}
	}
}

func TestAnEndedContextIsNotABadImage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, file := range samples(t, 40, 30) {
		if _, err := NewProcessor(Limits{}).Process(ctx, file, []Version{{}}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Pooled buffers hold earlier pictures, none of which may show in a later one.
func TestASharedProcessorGivesTheSameBytes(t *testing.T) {
	p, versions := NewProcessor(Limits{}), []Version{recipe(t, "fill:33x21 gravity=smart"), recipe(t, "pad:25x45 format=jpeg"), recipe(t, "format=gif")}
	var workers sync.WaitGroup
	for name, file := range samples(t, 67, 43) {
		want := must(NewProcessor(Limits{}).Process(t.Context(), file, versions))
		workers.Go(func() {
			for range 2 {
				for i, got := range must(p.Process(t.Context(), file, versions)) {
					if !bytes.Equal(got.Data, want[i].Data) {
						t.Errorf("%s: version %d differs", name, i)
					}
				}
			}
		})
	}
	workers.Wait()
}
