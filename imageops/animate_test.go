package imageops

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
)

func asGIF(g *gif.GIF) []byte {
	var file bytes.Buffer
	return must(&file, gif.EncodeAll(&file, g)).Bytes()
}

// blinker has frames smaller than its canvas, each way of disposing of them, and one that changes nothing.
func blinker() *gif.GIF {
	g := &gif.GIF{
		Config: image.Config{Width: 40, Height: 30}, LoopCount: 2, Delay: []int{10, 20, 0, 7, 150},
		Disposal: []byte{gif.DisposalNone, gif.DisposalPrevious, gif.DisposalBackground, gif.DisposalNone, gif.DisposalNone},
	}
	for i, r := range []image.Rectangle{image.Rect(4, 4, 30, 26), image.Rect(11, 9, 40, 21), image.Rect(0, 0, 15, 15), image.Rect(21, 21, 33, 29), image.Rect(21, 21, 33, 29)} {
		frame := image.NewPaletted(r, color.Palette{[]color.Color{red, green, blue, yellow, yellow}[i], color.NRGBA{}})
		frame.Pix[0] = 1
		g.Image = append(g.Image, frame)
	}
	return g
}

// play composes a GIF's frames as a browser does.
func play(file []byte) (frames []*image.NRGBA, g *gif.GIF) {
	g = must(gif.DecodeAll(bytes.NewReader(file)))
	canvas := image.NewNRGBA(image.Rect(0, 0, g.Config.Width, g.Config.Height))
	for i, frame := range g.Image {
		before := imaging.Clone(canvas)
		draw.Draw(canvas, frame.Rect, frame, frame.Rect.Min, draw.Over)
		frames = append(frames, imaging.Clone(canvas))
		switch g.Disposal[i] {
		case gif.DisposalBackground:
			fill(canvas, frame.Rect, color.Transparent)
		case gif.DisposalPrevious:
			canvas = before
		}
	}
	return frames, g
}

func wantAnimation(t *testing.T, file, original []byte, change func(image.Image) *image.NRGBA, tolerance float64) {
	t.Helper()
	got, gotGIF := play(file)
	want, wantGIF := play(original)
	if !slices.Equal(gotGIF.Delay, wantGIF.Delay) || gotGIF.LoopCount != wantGIF.LoopCount {
		t.Fatalf("delays %v and %d loops, want %v and %d", gotGIF.Delay, gotGIF.LoopCount, wantGIF.Delay, wantGIF.LoopCount)
	}
	for i := range want {
		wantAlike(t, got[i], change(want[i]), tolerance)
	}
}

func TestAnimationsKeepFramesTimingAndLoops(t *testing.T) {
	for _, loops := range []int{-1, 0, 2} {
		g := blinker()
		g.LoopCount = loops
		file := asGIF(g)
		wantAnimation(t, process(t, file, Version{}).Data, file, imaging.Clone, 0)
		// Lossy WebP halves chroma, which shows at the edges of such small, pure colours.
		for text, tolerance := range map[string]float64{"format=webp lossless=true": 0, "format=webp quality=95": 8} {
			wantAnimation(t, process(t, process(t, file, recipe(t, text)).Data, Version{Format: GIF}).Data, file, imaging.Clone, tolerance)
		}
	}
}

func TestFramesAreComposedAndThenResized(t *testing.T) {
	check := func(file []byte) {
		wantAnimation(t, process(t, file, recipe(t, "20x16! background=black")).Data, file, func(frame image.Image) *image.NRGBA {
			flat := imaging.Overlay(imaging.New(frame.Bounds().Dx(), frame.Bounds().Dy(), black), frame, image.Point{}, 1)
			return imaging.Resize(flat, 20, 16, imaging.Lanczos)
		}, 2)
	}
	check(asGIF(blinker()))
	check(shared(t, "gif/frame-smaller-than-canvas.gif"))
	check(shared(t, "gif/animated-mixed-disposal.gif"))
}

func TestStillVersionsTakeTheFirstFrame(t *testing.T) {
	file := asGIF(blinker())
	frames, _ := play(file)
	for _, text := range []string{"animated=false", "format=png", "format=webp lossless=true animated=false"} {
		out := process(t, file, recipe(t, text))
		if n := must(NewProcessor(Limits{}).Inspect(out.Data)).Frames; n != 1 {
			t.Errorf("%s has %d frames", text, n)
		}
		wantAlike(t, view(t, out), frames[0], 0)
	}
}

func TestGIFOddities(t *testing.T) {
	clean := asGIF(blinker())
	// Without the trailer, without the last frame's terminator too, and with half a comment.
	for _, file := range [][]byte{clean[:len(clean)-1], clean[:len(clean)-2], []byte(string(clean[:len(clean)-1]) + "\x21\xfe\x20made w")} {
		wantAnimation(t, process(t, file, Version{}).Data, clean, imaging.Clone, 0)
	}
	narrow := bytes.Clone(clean)
	narrow[6] = 8 // The canvas grows to the first frame, and crops the rest.
	wantAnimation(t, process(t, narrow, Version{}).Data, clean, func(frame image.Image) *image.NRGBA { return imaging.Crop(frame, image.Rect(0, 0, 30, 30)) }, 0)
}
