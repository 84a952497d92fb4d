package imageops

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// wavesJPEG is a smooth picture with no symmetry, in which a shift of one pixel shows.
func wavesJPEG(t rapid.TB, width, height, orientation int) []byte {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			u, v := float64(x)/float64(width), float64(y)/float64(height)
			grey := 128 + 40*math.Sin(17*u) + 40*math.Sin(13*v+1)
			img.SetRGBA(x, y, color.RGBA{byte(grey + 30*u), byte(grey), byte(grey - 30*v), 255})
		}
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 95}); err != nil {
		t.Fatal(err)
	}
	exif := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01")
	exif = binary.BigEndian.AppendUint16(exif, uint16(orientation))
	return slices.Concat(file.Bytes()[:2], exif, make([]byte, 6), file.Bytes()[2:])
}

// exactVersion samples the upright original at the centre of each of the version's pixels,
// which is a faithful resize of a picture this smooth.
func exactVersion(original *image.NRGBA, l layout) *image.NRGBA {
	w, h := l.canvas.X, l.canvas.Y
	exact := image.NewNRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			sx, sy := l.crop.X+(float64(x)+0.5)*l.crop.W/float64(w), l.crop.Y+(float64(y)+0.5)*l.crop.H/float64(h)
			exact.SetNRGBA(x, y, original.NRGBAAt(int(sx), int(sy)))
		}
	}
	return exact
}

func meanLevelsApart(a, b *image.NRGBA) (sum float64) {
	for i := range a.Pix {
		sum += math.Abs(float64(a.Pix[i]) - float64(b.Pix[i]))
	}
	return sum / float64(len(a.Pix)/4*3)
}

// Reduced decodes, skipped rows, shared planes and versions made from versions must all land on the same picture.
func TestVersionsShowTheRightPartWhateverIsMadeWithThem(t *testing.T) {
	p := NewProcessor(Limits{})
	type original struct {
		file    []byte
		upright *image.NRGBA
	}
	var originals []original
	for orientation := 1; orientation <= 8; orientation++ {
		file := wavesJPEG(t, 391+orientation, 310-3*orientation, orientation)
		upright, err := imaging.Decode(bytes.NewReader(file), imaging.AutoOrientation(true))
		if err != nil {
			t.Fatal(err)
		}
		originals = append(originals, original{file, imaging.Clone(upright)})
	}
	version := rapid.Custom(func(t *rapid.T) Version {
		mode, side := rapid.SampledFrom([]Mode{Fill, Limit}).Draw(t, "mode"), rapid.SampledFrom([]int{31, 48, 75, 99, 160, 401})
		return Version{
			Resize:  Resize{Mode: mode, Width: side.Draw(t, "width"), Height: side.Draw(t, "height")},
			Gravity: rapid.SampledFrom([]Gravity{Centre, NorthWest, SouthEast}).Draw(t, "gravity"),
			Format:  rapid.SampledFrom([]Format{JPEG, JPEG, PNG}).Draw(t, "format"),
			Quality: 97,
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		o := originals[rapid.IntRange(0, 7).Draw(t, "original")]
		versions := rapid.SliceOfN(version, 1, 3).Draw(t, "versions")
		outputs, err := p.Process(context.Background(), o.file, versions)
		if err != nil {
			t.Fatal(err)
		}
		for i, target := range plannedFor(t, p, o.file, versions...) {
			got, err := imaging.Decode(bytes.NewReader(outputs[i].Data))
			if err != nil {
				t.Fatal(err)
			}
			if e := meanLevelsApart(imaging.Clone(got), exactVersion(o.upright, target.layout)); e > 1.5 {
				t.Fatalf("version %d is off by %.2f levels", i, e)
			}
		}
	})
}

func plannedFor(t rapid.TB, p *Processor, file []byte, versions ...Version) []target {
	info, err := p.Inspect(file)
	if err != nil {
		t.Fatal(err)
	}
	targets, err := info.plan(versions)
	if err != nil {
		t.Fatal(err)
	}
	return targets
}

func TestRequestServesTheMostDemandingVersion(t *testing.T) {
	p, file := NewProcessor(Limits{}), wavesJPEG(t, 600, 600, 1)
	info, _ := p.Inspect(file)
	box := func(width, height int) Resize { return Resize{Mode: Fill, Width: width, Height: height} }
	for want, versions := range map[string][]Version{
		"shrink 6, chroma 16, quality 80, whole true": {{Resize: box(100, 100)}},
		"shrink 3, chroma 8, quality 80, whole false": {{Resize: box(200, 20)}},
		"shrink 3, chroma 6, quality 90, whole true":  {{Resize: box(200, 20), Quality: 90}, {Resize: box(50, 50)}},
		"shrink 6, chroma 12, quality 0, whole true":  {{Resize: box(100, 100)}, {Resize: box(50, 50), Format: PNG}},
		"shrink 6, chroma 6, quality 0, whole true":   {{Resize: box(100, 100), Format: WebP, Lossless: true}},
		"shrink 12, chroma 32, quality 0, whole true": {{Resize: box(50, 50), Sharpen: 1}},
	} {
		need := info.request(plannedFor(t, p, file, versions...))
		if got := fmt.Sprintf("shrink %.3g, chroma %.3g, quality %d, whole %v", need.Shrink, need.ChromaShrink, need.Quality, need.Region.H >= 600); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARoughResizeNeedsAReducedDecodeAndCoarseVersions(t *testing.T) {
	p, file := NewProcessor(Limits{}), wavesJPEG(t, 60, 60, 1)
	box := Resize{Mode: Fill, Width: 20, Height: 20}
	for _, c := range []struct {
		version          Version
		reduced, allowed bool
	}{
		{Version{}, true, true},
		{Version{Format: WebP}, true, true},
		{Version{}, false, false},
		{Version{Quality: 95}, true, false},
		{Version{Sharpen: 1}, true, false},
		{Version{Format: PNG}, true, false},
		{Version{Format: WebP, Lossless: true}, true, false},
	} {
		c.version.Resize = box
		original := &raster.Image{Planes: []raster.Plane{{Averaged: c.reduced}}}
		if got := allowsRoughness(original, plannedFor(t, p, file, Version{Resize: box}, c.version)); got != c.allowed {
			t.Errorf("%+v, reduced %v: got %v", c.version, c.reduced, got)
		}
	}
}
