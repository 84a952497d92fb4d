package imageops

import (
	"strings"
	"testing"
)

func TestBadOptionsSayWhatToWrite(t *testing.T) {
	for text, remedy := range map[string]string{
		"resize=fill:600": "fill:600x400", "resize=100x#": "width and a height", "resize=0x10": "from 1 to", "resize=100x100@": "> < ^ ! #",
		"resize=0%": "above 0%", "gravity=up": "north", "format=heic": "avif", "quality=101": "1 to 100", "background=reddish": "#rrggbb",
		"focus=30,60": "px or %", "focus=0.3,": "x,y", "crop=1,2,3": "x,y,width,height", "crop=5,5,0,9": "above zero", "blur=NaN": "sigma",
		"max_bytes=200": "200kB", "metadata=all": "copyright", "animated=maybe": "true or false", "watermark.opacity=50": "50%",
		"watermark.position=smart": "compass", "watermark.margin=-1": "pixels", "colour=red": "background",
	} {
		var v Version
		name, value, _ := strings.Cut(text, "=")
		if err := v.Set(name, value); err == nil || !strings.Contains(err.Error(), remedy) || v != (Version{}) {
			t.Errorf("%s: got %v, want it to mention %q and change nothing", text, err, remedy)
		}
	}
}

func TestValidateChecksCombinationsAndFields(t *testing.T) {
	circle := &Version{}
	circle.From = circle
	for _, v := range []Version{
		recipe(t, "watermark.scale=0.5"), recipe(t, "format=jpeg lossless=true"), *circle,
		{Quality: 101}, {Format: HEIC}, {Gravity: "up"}, {Blur: -1}, {Resize: Resize{Mode: Fill, Width: 5}}, {From: &Version{Chroma: "4:1:1"}},
	} {
		if v.Validate() == nil {
			t.Errorf("%+v was accepted", v)
		}
	}
}

func TestFingerprintsTellRecipesApart(t *testing.T) {
	same := recipe(t, "100x100> quality=80 gravity=center animated=yes metadata=none watermark.position=SouthEast focus= blur=0")
	if same.Placeholder = true; same.Fingerprint() != "resize=limit:100x100" {
		t.Errorf("defaults show in %q", same.Fingerprint())
	}
	versions := []Version{{}, {From: &same}, {}, {}}
	must(0, versions[2].SetWatermark(asPNG(quadrants(2, 2))))
	must(0, versions[3].SetWatermark(asPNG(quadrants(4, 4))))
	for _, text := range []string{
		"50%", "9x9^", "9x9!", "9x9<", "gravity=smart", "format=avif", "format=avif quality=80", "background=red", "lossless=true", "animated=false",
		"max_bytes=9kB", "metadata=copyright", "crop=1,2,3,4", "focus=0,0", "grayscale=true", "blur=1", "sharpen=1",
		"watermark.position=centre", "watermark.margin=2", "watermark.margin=2%", "watermark.scale=1", "watermark.opacity=0.5",
	} {
		versions = append(versions, recipe(t, text))
	}
	seen := map[string]bool{}
	for _, v := range versions {
		if seen[v.Fingerprint()] {
			t.Errorf("two recipes have the fingerprint %q", v.Fingerprint())
		}
		seen[v.Fingerprint()] = true
	}
}
