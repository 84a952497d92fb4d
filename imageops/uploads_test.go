package imageops

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
)

// These are the faults that ordinary uploads bring out in thumbnailers.

func TestEveryOrientation(t *testing.T) {
	img := quadrants(64, 48)
	turns := []func(image.Image) *image.NRGBA{
		imaging.Clone, imaging.Clone, imaging.FlipH, imaging.Rotate180, imaging.FlipV,
		imaging.Transpose, imaging.Rotate270, imaging.Transverse, imaging.Rotate90, imaging.Clone,
	}
	plain := asJPEG(img)
	for orientation, turn := range turns {
		for _, order := range []binary.AppendByteOrder{binary.BigEndian, binary.LittleEndian} {
			t.Run(fmt.Sprint(orientation, order), func(t *testing.T) {
				file := withSegment(withOrientation(plain, order, orientation), 0xe1, "http://ns.adobe.com/xap/1.0/\x00<x/>")
				wantAlike(t, render(t, file, "format=jpeg"), turn(img), 3)
				wantAlike(t, render(t, withChunk(asPNG(img), "eXIf", string(tiffOf(order, nil, number(0x0112, orientation)))), ""), turn(img), 0)
			})
		}
	}
}

func TestGeometryAppliesToTheTurnedPicture(t *testing.T) {
	img := scene(400, 300)
	got := render(t, withOrientation(asJPEG(img), binary.BigEndian, 8), "fill:100x75 gravity=north format=png")
	wantAlike(t, got, imaging.Fill(imaging.Rotate90(img), 100, 75, imaging.Top, imaging.Lanczos), 2)
}

func TestContainersTurnOnce(t *testing.T) {
	for name, want := range map[string]image.Point{"photo-6.heic": {3024, 4032}, "irot-alpha.avif": {256, 512}} {
		info := must(NewProcessor(Limits{}).Inspect(shared(t, "orientation/"+name)))
		if info.size() != want {
			t.Errorf("%s is displayed at %v, want %v", name, info.size(), want)
		}
	}
	file := shared(t, "orientation/irot-alpha.avif")
	unturned := bytes.ReplaceAll(file, []byte("irot\x01"), []byte("irot\x00"))
	stored := render(t, unturned, "format=png")
	wantAlike(t, render(t, file, "format=png"), imaging.Rotate90(stored), 0)
	wantAlike(t, render(t, bytes.ReplaceAll(file, []byte("irot\x01"), []byte("irot\x03")), "format=png"), imaging.Rotate270(stored), 0)
	wantAlike(t, render(t, bytes.ReplaceAll(file, []byte("irot\x01"), []byte("imir\x01")), "format=png"), imaging.FlipH(stored), 0)
	wantAlike(t, render(t, shared(t, "orientation/g4-6.tif"), "format=png"), render(t, shared(t, "orientation/g4-1.tif"), "format=png"), 3)
}

func TestTransparencyBecomesTheBackgroundInJPEG(t *testing.T) {
	r := image.Rect(0, 0, 16, 16)
	greyAlpha := tiffOf(binary.BigEndian, make([]byte, 512), number(256, 16), number(257, 16), number(258, 8, 8), number(262, 1),
		number(273, 8), number(277, 2), number(279, 512), number(338, 2))
	for _, file := range [][]byte{
		asPNG(image.NewNRGBA(r)), asPNG(image.NewNRGBA64(r)), asPNG(image.NewPaletted(r, color.Palette{color.NRGBA{}})),
		withChunk(asPNG(image.NewGray(r)), "tRNS", "\x00\x00"), greyAlpha,
	} {
		wantColour(t, render(t, file, "fit:8x8 format=jpeg"), 4, 4, white, 0)
		wantColour(t, render(t, file, "fit:8x8 format=jpeg background=#00f"), 4, 4, blue, 2)
		wantColour(t, render(t, file, "fit:8x8 format=png"), 4, 4, color.NRGBA{}, 0)
	}
	wantColour(t, render(t, shared(t, "pngsuite/basn4a08.png"), "format=jpeg"), 0, 31, white, 4)
}

func TestNoHalos(t *testing.T) {
	disc := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	for i := range 64 * 64 {
		if x, y := i%64-32, i/64-32; x*x+y*y < 24*24 {
			disc.SetNRGBA(i%64, i/64, white)
		}
	}
	for _, text := range []string{"fit:13x13 background=white", "fit:13x13 format=jpeg", "fit:13x13 background=white blur=1 sharpen=true"} {
		if darkest := slices.Min(render(t, asPNG(disc), text).Pix); darkest < 254 {
			t.Errorf("%s has a level of %d", text, darkest)
		}
	}
}

func TestLossyWebPKeepsBlackAndWhite(t *testing.T) {
	file := process(t, asPNG(fill(imaging.New(64, 64, white), image.Rect(0, 0, 32, 64), black)), recipe(t, "format=webp")).Data
	for _, format := range []string{"png", "jpeg"} {
		img := render(t, file, "fit:32x32 format="+format)
		wantColour(t, img, 2, 16, black, 1)
		wantColour(t, img, 29, 16, white, 1)
	}
}

func TestHarmlessJPEGOddities(t *testing.T) {
	needTurbo(t)
	clean := asJPEG(scene(96, 64))
	scan := bytes.Index(clean, []byte{0xff, 0xda})
	for name, file := range map[string][]byte{
		"stray bytes":      slices.Concat(clean[:scan], []byte{1, 2, 0, 0xff, 0xff}, clean[scan:]),
		"zero scan header": slices.Concat(clean[:scan+11], []byte{0, 0, 0}, clean[scan+14:]),
		"no end marker":    clean[:len(clean)-2],
		"video after":      slices.Concat(clean, []byte("\x00\x00\x00\x18ftypmp42\xff\xd8\xff\xda"), make([]byte, 500)),
		"damaged profile":  withSegment(clean, 0xe2, "ICC_PROFILE\x00\x01\x01"+string(displayP3()[:200])),
	} {
		if !bytes.Equal(process(t, file, recipe(t, "50%")).Data, process(t, clean, recipe(t, "50%")).Data) {
			t.Errorf("%s: the version differs from the clean file's", name)
		}
	}
}

func TestUnusualJPEGs(t *testing.T) {
	needTurbo(t)
	want := render(t, shared(t, "jpeg-go/video-001.png"), "50%")
	for _, kind := range []string{"221212", "q50.410", "q50.411.progressive", "q50.440", "q50.444", "restart2", "rgb"} {
		t.Run(kind, func(t *testing.T) {
			wantAlike(t, render(t, shared(t, "jpeg-go/video-001."+kind+".jpeg"), "50% format=png"), want, 6)
		})
	}
	wantAlike(t, render(t, shared(t, "jpeg/arithmetic.jpg"), "format=png"), render(t, shared(t, "jpeg/arithmetic-huffman-counterpart.jpg"), "format=png"), 1)
}

func TestAPictureCutShortIsRefused(t *testing.T) {
	files := map[string][]byte{"bmp": bmpOf(24, 0, 4, 4, nil, make([]byte, 48)), "animation": asGIF(blinker())}
	for _, format := range []string{"jpeg", "png", "gif", "webp", "avif"} {
		files[format] = process(t, asPNG(scene(160, 120)), recipe(t, "quality=95 format="+format)).Data
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			wantRefusal(t, failure(t, file[:len(file)*2/3], "50% format=png"), Corrupt, "damaged")
		})
	}
}

func TestPNGChecksums(t *testing.T) {
	img := quadrants(8, 8)
	file := withChunk(asPNG(img), "tEXt", "Comment\x00hello")
	wantAlike(t, render(t, bytes.Replace(file, []byte("hello"), []byte("jello"), 1), ""), img, 0)
	file[bytes.Index(file, []byte("IDAT"))+8]++
	wantRefusal(t, failure(t, file, ""), Corrupt, "IDAT chunk has a bad checksum")
}

func TestFormatFollowsContent(t *testing.T) {
	for _, format := range []Format{JPEG, PNG, GIF, WebP, AVIF} {
		file := process(t, asPNG(quadrants(32, 32)), Version{Format: format}).Data
		if out := process(t, file, Version{}); out.Format != format || out.Format.ContentType() != "image/"+string(format) {
			t.Errorf("a version of %s is %s", format, out.Format)
		}
	}
	if out := process(t, bmpOf(24, 0, 1, 1, nil, make([]byte, 4)), Version{}); out.Format != JPEG {
		t.Errorf("a version of BMP is %s", out.Format)
	}
}

func TestSizesAreExact(t *testing.T) {
	for _, encode := range []func(image.Image) []byte{asJPEG, asPNG} {
		for original, want := range map[image.Point]image.Point{{500, 399}: {100, 80}, {2000, 4}: {100, 1}} {
			if got := render(t, encode(quadrants(original.X, original.Y)), "fit:100x").Rect.Size(); got != want {
				t.Errorf("%v gives %v, want %v", original, got, want)
			}
		}
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	for words, file := range map[string]string{
		"PDF":       "%PDF-1.7\n",
		"SVG":       `<svg xmlns="http://www.w3.org/2000/svg"/>`,
		"HTML":      "<!DOCTYPE html><html><body>404</body></html>",
		"video/mp4": "\x00\x00\x00\x18ftypmp42\x00\x00\x00\x00mp42isom",
		"text":      "BMW dealers in the area",
		"raw":       string(tiffOf(binary.LittleEndian, nil, number(50706, 1))),
	} {
		wantRefusal(t, failure(t, []byte(file), ""), Unsupported, words)
	}
	wantRefusal(t, failure(t, nil, ""), Corrupt, "empty")
}
