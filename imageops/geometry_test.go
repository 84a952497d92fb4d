package imageops

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/disintegration/imaging"
	"pgregory.net/rapid"
)

func TestSizes(t *testing.T) {
	for _, c := range []struct {
		recipe         string
		w, h, toW, toH int
	}{
		{"fit:100x100", 50, 25, 100, 50}, {"limit:100x100", 50, 25, 50, 25}, {"fit:x50", 400, 300, 67, 50},
		{"fill:60x40", 10, 90, 60, 40}, {"thumbnail:30", 400, 300, 30, 30}, {"pad:60x60", 400, 300, 60, 60},
		{"100x100", 50, 25, 100, 50}, {"100", 400, 300, 100, 75}, {"x100", 400, 300, 133, 100},
		{"100x100>", 50, 25, 50, 25}, {"100x100>", 400, 50, 100, 13}, {`100x100\>`, 400, 300, 100, 75},
		{"100x100<", 50, 25, 100, 50}, {"100x100<", 400, 50, 400, 50},
		{"100x100^", 400, 300, 133, 100}, {"100x100^", 30, 60, 100, 200}, {"100x^", 400, 300, 100, 75},
		{"100x100!", 400, 300, 100, 100}, {"100x100#", 400, 300, 100, 100},
		{"50%", 401, 300, 201, 150}, {"12.5%", 400, 2, 50, 1},
		{"limit:100x100 crop=10,10,50,20", 400, 300, 50, 20}, {"crop=200x100+300+250", 400, 300, 100, 50},
		{"crop=0.25,0,0.5,1", 400, 300, 200, 300}, {"crop=0%,0%,10%,50%", 400, 300, 40, 150}, {"crop=,,,", 400, 300, 400, 300},
	} {
		if w, h := recipe(t, c.recipe).Size(c.w, c.h); w != c.toW || h != c.toH {
			t.Errorf("%s of %dx%d is %dx%d, want %dx%d", c.recipe, c.w, c.h, w, h, c.toW, c.toH)
		}
	}
}

func anyVersion(t *rapid.T) Version {
	side := rapid.IntRange(1, 3000)
	form := rapid.SampledFrom([]string{"fit:%dx%d", "limit:%dx%d", "fill:%dx%d", "thumbnail:%dx%d", "pad:%dx%d", "%dx%d<", "%dx%d^", "%dx%d!"})
	extra := rapid.SampledFrom([]string{"", "gravity=north", "gravity=southwest", "focus=0.9,0.1", "focus=-5px,9000px", "crop=0,0,0.5,0.75"})
	return recipe(t, fmt.Sprintf(form.Draw(t, "form"), side.Draw(t, "width"), side.Draw(t, "height"))+" "+extra.Draw(t, "extra"))
}

func TestLayoutsKeepTheirPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, original := anyVersion(t), image.Pt(rapid.IntRange(1, 9000).Draw(t, "w"), rapid.IntRange(1, 9000).Draw(t, "h"))
		l, source, box := v.place(original, stayCentred), v.Crop.within(original).Size(), image.Pt(v.Resize.Width, v.Resize.Height)
		size := l.picture.Size()
		var ok bool
		switch v.Resize.Mode {
		case Fit, Pad:
			ok = !exceeds(size, box) && (size.X == box.X || size.Y == box.Y) && (v.Resize.Mode == Fit || l.canvas == box)
		case Limit:
			ok = !exceeds(size, box) && !exceeds(size, source)
		case Enlarge:
			ok = !exceeds(source, size)
		case Cover:
			ok = !exceeds(box, size) && (size.X == box.X || size.Y == box.Y)
		default:
			ok = size == box
		}
		// Rounding moves one side by less than a pixel.
		skew := min(math.Abs(l.crop.W/l.crop.H*float64(size.Y)-float64(size.X)), math.Abs(l.crop.H/l.crop.W*float64(size.X)-float64(size.Y)))
		if !ok || l.picture.Empty() || !l.picture.In(image.Rectangle{Max: l.canvas}) || skew >= 1 && v.Resize.Mode != Stretch ||
			!covers(boxOf(v.Crop.within(original)), l.crop) {
			t.Fatalf("%s of %v gives %+v", v.Fingerprint(), original, l)
		}
	})
}

func TestDerivedLayoutsHaveTheSizeOfTwoSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parent, child, original := anyVersion(t), anyVersion(t), image.Pt(rapid.IntRange(1, 900).Draw(t, "w"), rapid.IntRange(1, 900).Draw(t, "h"))
		want := image.Pt(child.Size(parent.Size(original.X, original.Y)))
		child.From = &parent
		l := child.target(original, stayCentred).layout
		if l.canvas != want || l.picture.Empty() || !l.picture.In(image.Rectangle{Max: want}) || !covers(boxOf(image.Rectangle{Max: original}), l.crop) {
			t.Fatalf("%s of %v gives %+v, want a canvas of %v", child.Fingerprint(), original, l, want)
		}
	})
}

func TestCropsKeepThePartAskedFor(t *testing.T) {
	img := scene(200, 100)
	for text, want := range map[string]image.Rectangle{
		"fill:100x100":                             image.Rect(50, 0, 150, 100),
		"fill:100x100 gravity=west":                image.Rect(0, 0, 100, 100),
		"thumbnail:100 gravity=west":               image.Rect(50, 0, 150, 100),
		"200x40# gravity=SouthEast":                image.Rect(0, 60, 200, 100),
		"fill:100x100 focus=0.3,0.5":               image.Rect(10, 0, 110, 100),
		"fill:100x100 focus=195px,5px":             image.Rect(100, 0, 200, 100),
		"crop=20,10,60,30":                         image.Rect(20, 10, 80, 40),
		"fill:30x30 crop=20,10,60,30 gravity=east": image.Rect(50, 10, 80, 40),
	} {
		t.Run(text, func(t *testing.T) { wantAlike(t, render(t, asPNG(img), text), imaging.Crop(img, want), 0) })
	}
	wantRefusal(t, failure(t, asPNG(img), "crop=200,0,10,10"), BadCrop, "outside")
}

func TestResizingMatchesImaging(t *testing.T) {
	img := scene(300, 200)
	wantAlike(t, render(t, asPNG(img), "fit:90x90"), imaging.Resize(img, 90, 60, imaging.Lanczos), 0.5)
	wantAlike(t, render(t, asPNG(img), "400x100!"), imaging.Resize(img, 400, 100, imaging.Lanczos), 0.5)
	padded := imaging.Paste(imaging.New(90, 90, blue), imaging.Resize(img, 90, 60, imaging.Lanczos), image.Pt(0, 30))
	wantAlike(t, render(t, asPNG(img), "pad:90x90 gravity=south background=blue"), padded, 0.5)
}

func TestDerivedVersionLooksLikeTwoPasses(t *testing.T) {
	file := asPNG(scene(400, 200))
	for _, text := range []string{"fill:200x200 gravity=east grayscale=true", "pad:200x200 background=red", "fit:200x200 blur=4"} {
		parent, child := recipe(t, text), recipe(t, "fill:32x40 gravity=northwest") // A fifth, so that edges fall on whole pixels.
		if err := parent.SetWatermark(asPNG(imaging.New(150, 40, green))); err != nil {
			t.Fatal(err)
		}
		want := view(t, process(t, process(t, file, parent).Data, child))
		child.From = &parent
		// A second pass softens the edges of padding and watermarks, which one pass leaves crisp.
		wantAlike(t, imaging.Blur(view(t, process(t, file, child)), 1), imaging.Blur(want, 1), 1.5)
	}
}

func TestSmartCropFindsTheSubject(t *testing.T) {
	for _, subject := range []image.Point{{10, 30}, {240, 10}, {30, 330}} {
		img := imaging.New(300, 100, white)
		if subject.Y > 100 {
			img = imaging.New(100, 400, white)
		}
		out := render(t, asJPEG(imaging.Paste(img, quadrants(40, 40), subject)), "fill:100x100 gravity=smart format=png")
		coloured := 0
		for i := 0; i < len(out.Pix); i += 4 {
			if min(out.Pix[i], out.Pix[i+1], out.Pix[i+2]) < 128 {
				coloured++
			}
		}
		if coloured < 38*38 {
			t.Errorf("only %d pixels of the subject at %v were kept", coloured, subject)
		}
	}
	even := fill(imaging.New(300, 100, white), image.Rect(0, 50, 300, 100), blue)
	wantAlike(t, render(t, asPNG(even), "fill:100x100 gravity=smart"), render(t, asPNG(even), "fill:100x100"), 0)
}
