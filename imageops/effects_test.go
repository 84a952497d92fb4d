package imageops

import (
	"image"
	"image/color"
	"testing"

	"github.com/disintegration/imaging"
)

func TestEffectsMatchImaging(t *testing.T) {
	img := imaging.Paste(scene(96, 64), imaging.Grayscale(quadrants(40, 30)), image.Pt(20, 20))
	for text, want := range map[string]*image.NRGBA{
		"grayscale=true": imaging.Grayscale(img), "blur=3": imaging.Blur(img, 3), "sharpen=0x1.5": imaging.Sharpen(img, 1.5),
	} {
		t.Run(text, func(t *testing.T) {
			wantAlike(t, render(t, asPNG(img), text), want, 0.6)
			if got := render(t, asJPEG(img), text+" quality=100"); meanError(got, want) >= meanError(got, img) {
				t.Error("the JPEG is nearer to the original than to the effect")
			}
		})
	}
	wantAlike(t, render(t, asPNG(translucent(40, 40)), "grayscale=true"), imaging.Grayscale(translucent(40, 40)), 1)
}

func TestWatermarks(t *testing.T) {
	img, logo := scene(120, 80), translucent(40, 20)
	for text, want := range map[string]*image.NRGBA{
		"": imaging.Overlay(img, logo, image.Pt(80, 60), 1),
		"watermark.position=northwest watermark.margin=5 watermark.opacity=50%": imaging.Overlay(img, logo, image.Pt(5, 5), 0.5),
		"watermark.position=centre watermark.scale=0.5":                         imaging.OverlayCenter(img, imaging.Resize(logo, 60, 30, imaging.Lanczos), 1),
		"watermark.position=south watermark.scale=1 watermark.margin=25%":       imaging.Overlay(img, imaging.Resize(logo, 80, 40, imaging.Lanczos), image.Pt(20, 20), 1),
	} {
		t.Run(text, func(t *testing.T) {
			v := recipe(t, text+" quality=100")
			if err := v.SetWatermark(asPNG(logo)); err != nil {
				t.Fatal(err)
			}
			wantAlike(t, view(t, process(t, asPNG(img), v)), want, 0.3)
			// This is JPEG's own loss, and a little for chroma at the mark's edges.
			wantAlike(t, view(t, process(t, asJPEG(img), v)), want, meanError(render(t, asJPEG(img), "quality=100"), img)+0.6)
		})
	}
}

func TestAWatermarkKeepsItsColourAndLeavesOtherVersionsAlone(t *testing.T) {
	var marked Version
	if err := marked.SetWatermark(asPNG(imaging.New(16, 16, red))); err != nil {
		t.Fatal(err)
	}
	outputs := must(NewProcessor(Limits{}).Process(t.Context(), asJPEG(image.NewGray(image.Rect(0, 0, 32, 32))), []Version{marked, {}}))
	wantColour(t, view(t, outputs[0]), 26, 26, red, 4)
	wantColour(t, view(t, outputs[1]), 26, 26, black, 0)
}

func TestMaxBytes(t *testing.T) {
	file := asPNG(scene(120, 90))
	for _, text := range []string{"format=jpeg quality=98", "format=webp quality=98", "format=png", "format=gif"} {
		v := recipe(t, text)
		free := len(process(t, file, v).Data)
		if v.MaxBytes = free; len(process(t, file, v).Data) != free {
			t.Errorf("%s: a file within the limit was changed", text)
		}
		v.MaxBytes = free / 2
		out := process(t, file, v)
		if len(out.Data) > v.MaxBytes || len(out.Data) < v.MaxBytes/2 {
			t.Errorf("%s weighs %d bytes for a limit of %d", text, len(out.Data), v.MaxBytes)
		}
		wantAlike(t, view(t, out), scene(120, 90), 20)
	}
	wantRefusal(t, failure(t, file, "format=webp lossless=true max_bytes=1kB"), TooLarge, "max_bytes")

	animation, v := asGIF(blinker()), recipe(t, "300%")
	v.MaxBytes = len(process(t, animation, v).Data) - 1
	if out := process(t, animation, v); len(out.Data) > v.MaxBytes || must(NewProcessor(Limits{}).Inspect(out.Data)).Frames != 5 {
		t.Errorf("the animation weighs %d bytes for a limit of %d, or lost frames", len(out.Data), v.MaxBytes)
	}
}

func TestPlaceholders(t *testing.T) {
	// The hashes are those that the thumbhash package on npm gives for the same pixels.
	for want, img := range map[string]*image.NRGBA{"IggORJp+d3ePdndpiHcIadIEhw==": scene(48, 30), "IBiKQxgtXV+EdJcIauIEmECoIIVUhqg=": fill(scene(30, 48), image.Rect(0, 0, 11, 17), color.Transparent)} {
		if got := process(t, asPNG(img), Version{Placeholder: true}).ThumbHash; got != want {
			t.Errorf("the hash is %s, want %s", got, want)
		}
	}
	mostlyClear := fill(fill(image.NewNRGBA(image.Rect(0, 0, 90, 90)), image.Rect(0, 0, 30, 30), blue), image.Rect(0, 60, 10, 70), red)
	if got := process(t, asPNG(mostlyClear), Version{Placeholder: true}).DominantColor; got != "#0000ff" {
		t.Errorf("the dominant colour is %s", got)
	}
}
