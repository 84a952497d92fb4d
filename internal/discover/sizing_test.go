package discover

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/peek"
)

func resized(resize imageops.Resize, sizes ...[2]int) (pairs []pair) {
	for _, size := range sizes {
		width, height := imageops.Version{Resize: resize}.Size(size[0], size[1])
		pairs = append(pairs, pair{peek.Image{Width: size[0], Height: size[1]}, peek.Image{Width: width, Height: height}})
	}
	return pairs
}

func TestVariedOriginalsGiveAwayTheirResize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.IntRange(100, 800)
		want := imageops.Resize{
			Mode:  rapid.SampledFrom([]imageops.Mode{imageops.Limit, imageops.Fit, imageops.Fill}).Draw(t, "mode"),
			Width: side.Draw(t, "width"), Height: side.Draw(t, "height"),
		}
		sizes := [][2]int{{9000, 900}, {900, 9000}, {60, 40}}
		for range rapid.IntRange(0, 8).Draw(t, "more") {
			sizes = append(sizes, [2]int{rapid.IntRange(50, 5000).Draw(t, "w"), rapid.IntRange(50, 5000).Draw(t, "h")})
		}
		if got := infer(resized(want, sizes...)); got.resize != want || got.fits != len(sizes) || got.doubt != "" {
			t.Fatalf("inferred %+v from %v", got, want)
		}
	})
}

func TestWhatTheFilesLeaveOpenIsSaid(t *testing.T) {
	limit := imageops.Resize{Mode: imageops.Limit, Width: 800, Height: 800}
	varied := [][2]int{{3000, 2000}, {2000, 3000}, {1600, 1200}, {1200, 1600}}
	cases := []struct {
		pairs         []pair
		resize, doubt string
	}{
		{resized(limit, [2]int{3000, 2000}, [2]int{1600, 1200}), "limit:800x", "height, so a bound on that, of 600 or more"},
		{resized(limit, [2]int{2000, 3000}, [2]int{1200, 1600}), "limit:x800", "width"},
		{resized(limit, [2]int{3200, 2400}, [2]int{1600, 1200}), "limit:800x600", "may be a fill"},
		{resized(limit, [2]int{300, 200}, [2]int{100, 400}), "limit:300x400", "no sampled file was shrunk"},
		{append(resized(limit, varied...), resized(imageops.Resize{Mode: imageops.Fit, Width: 1000, Height: 1000}, varied[0])...), "limit:800x800", ""},
		{resized(imageops.Resize{Mode: imageops.Scale, Percent: 10}, [2]int{9000, 900}, [2]int{3000, 2000}, [2]int{1000, 500}, [2]int{500, 400}), "", "take its resize from the application"},
	}
	for _, c := range cases {
		got := infer(c.pairs)
		if (c.resize != "" && got.resize.String() != c.resize) || !strings.Contains(got.doubt, c.doubt) || (c.doubt == "") != (got.doubt == "") {
			t.Errorf("inferred %s (%q), want %s (%q)", got.resize, got.doubt, c.resize, c.doubt)
		}
	}
}
