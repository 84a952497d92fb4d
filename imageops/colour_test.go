package imageops

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
)

// profileOf makes an RGB profile with sRGB's curve from the XYZ of its red, green and blue.
func profileOf(colorants ...float64) []byte {
	fixed := func(tag string, numbers ...float64) []byte {
		data := []byte(tag)
		for _, n := range numbers {
			data = binary.BigEndian.AppendUint32(data, uint32(int32(math.Round(n*65536))))
		}
		return data
	}
	const xyz = "XYZ \x00\x00\x00\x00"
	curve := fixed("para\x00\x00\x00\x00\x00\x03\x00\x00", 2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045)
	tags := [][]byte{fixed(xyz, colorants[:3]...), fixed(xyz, colorants[3:6]...), fixed(xyz, colorants[6:]...), curve, curve, curve}
	profile := append(make([]byte, 128), 0, 0, 0, byte(len(tags)))
	copy(profile[8:], "\x04\x00\x00\x00mntrRGB XYZ ")
	copy(profile[36:], "acsp")
	copy(profile[68:], fixed("", 0.9642, 1, 0.8249))
	at := len(profile) + 12*len(tags)
	for i, name := range []string{"rXYZ", "gXYZ", "bXYZ", "rTRC", "gTRC", "bTRC"} {
		profile = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(append(profile, name...), uint32(at)), uint32(len(tags[i])))
		at += len(tags[i])
	}
	binary.BigEndian.PutUint32(profile, uint32(at))
	return append(profile, slices.Concat(tags...)...)
}

func sRGB() []byte {
	return profileOf(0.43607, 0.22249, 0.01392, 0.38515, 0.71687, 0.09708, 0.14307, 0.06061, 0.71410)
}

func displayP3() []byte {
	return profileOf(0.51512, 0.24120, -0.00105, 0.29198, 0.69225, 0.04189, 0.15710, 0.06657, 0.78407)
}

// withProfile splits the profile over two segments, and puts the second first.
func withProfile(file, profile []byte) []byte {
	file = withSegment(file, 0xe2, "ICC_PROFILE\x00\x01\x02"+string(profile[:100]))
	return withSegment(file, 0xe2, "ICC_PROFILE\x00\x02\x02"+string(profile[100:]))
}

func TestWideGamutIsConverted(t *testing.T) {
	flat := imaging.New(33, 33, color.NRGBA{234, 51, 35, 255})
	for name, file := range map[string][]byte{"profile": withProfile(asJPEG(flat), displayP3()), "tags": withChunk(asPNG(flat), "cICP", "\x0c\x0d\x00\x01")} {
		for _, format := range []string{"jpeg", "png"} {
			t.Run(name+" to "+format, func(t *testing.T) { wantColour(t, render(t, file, "fit:17x17 format="+format), 16, 16, red, 6) })
		}
	}
	faint := withChunk(asPNG(imaging.New(4, 4, color.NRGBA{200, 100, 50, 128})), "cICP", "\x0c\x0d\x00\x01")
	wantColour(t, render(t, faint, ""), 1, 1, color.NRGBA{215, 93, 31, 128}, 3)
}

func TestConvertingByCellsMatchesConvertingByPixels(t *testing.T) {
	needTurbo(t)
	file := withProfile(asJPEG(scene(203, 151)), displayP3())
	want := render(t, file, "fit:101x format=png")
	if meanError(want, render(t, asJPEG(scene(203, 151)), "fit:101x format=png")) < 5 {
		t.Fatal("the profile changes too little to tell")
	}
	for _, chroma := range []string{"420", "422", "444"} {
		wantAlike(t, render(t, file, "fit:101x quality=100 chroma="+chroma), want, 2)
	}
}

func TestAnSRGBProfileChangesNothing(t *testing.T) {
	plain := asJPEG(scene(64, 48))
	tagged := withProfile(plain, sRGB())
	if !bytes.Equal(process(t, tagged, Version{}).Data, process(t, plain, Version{}).Data) {
		t.Error("the version differs from the untagged picture's")
	}
}

func TestHDRKeepsItsBrightness(t *testing.T) {
	// Diffuse white is 58% of PQ's range and 75% of HLG's.
	for tags, level := range map[string]byte{"\x09\x10\x00\x01": 148, "\x09\x12\x00\x01": 191} {
		wantColour(t, render(t, withChunk(asPNG(imaging.New(2, 2, color.Gray{level})), "cICP", tags), ""), 0, 0, color.NRGBA{241, 241, 241, 255}, 4)
	}
}

// The colours are those of sharp's renderings.
func TestInks(t *testing.T) {
	inks := tiffOf(binary.LittleEndian, []byte{0, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 255, 50, 30, 0, 110},
		number(256, 4), number(257, 1), number(258, 8, 8, 8, 8), number(262, 5), number(273, 8), number(277, 4), number(279, 16))
	img := render(t, inks, "format=png")
	wantColour(t, img, 0, 0, white, 0)
	wantColour(t, img, 1, 0, color.NRGBA{0, 153, 228, 255}, 2)
	wantColour(t, img, 2, 0, color.NRGBA{18, 4, 23, 255}, 2)
	wantColour(t, img, 3, 0, color.NRGBA{126, 129, 143, 255}, 2)

	needTurbo(t)
	for name, want := range map[string]color.NRGBA{
		"ycck-swop-profile.jpg": {246, 247, 246, 255},
		"ycck-no-profile.jpg":   {245, 246, 246, 255},
		"ycck-small.jpg":        {28, 4, 25, 255},
		"cmyk-no-profile.jpg":   {33, 104, 157, 255},
	} {
		out := process(t, shared(t, "jpeg/"+name), recipe(t, "64x64!"))
		wantColour(t, imaging.Resize(view(t, out), 1, 1, imaging.Box), 0, 0, want, 8)
		if bytes.Contains(out.Data, []byte("ICC_PROFILE")) || bytes.Contains(out.Data, []byte("Adobe")) {
			t.Errorf("the version of %s still speaks of inks", name)
		}
	}
	marked := shared(t, "jpeg/cmyk-no-profile.jpg")
	unmarked := bytes.Replace(marked, []byte("\x00\x0eAdobe"), []byte("\x00\x0eOther"), 1)
	wantAlike(t, render(t, unmarked, "10%"), render(t, marked, "10%"), 0)
}

func TestGreyStaysGrey(t *testing.T) {
	out := process(t, asJPEG(image.NewGray(image.Rect(0, 0, 16, 16))), recipe(t, "50%"))
	if config, _, _ := image.DecodeConfig(bytes.NewReader(out.Data)); config.ColorModel != color.GrayModel {
		t.Error("the version has three channels")
	}
}
