package discover

import (
	"fmt"
	"slices"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/peek"
)

// pair is an original and one of its versions.
type pair struct{ from, to peek.Image }

// sizing is the resize that best explains a version's files.
type sizing struct {
	resize imageops.Resize
	// fits of the measured files have the size that it gives.
	fits, measured int
	// doubt says what the files leave open, if anything.
	doubt string
}

// explains counts the pairs that a resize gives within a pixel, since libraries round differently, and those it gives exactly.
func explains(resize imageops.Resize, pairs []pair) (near, exact int) {
	for _, p := range pairs {
		width, height := imageops.Version{Resize: resize}.Size(p.from.Width, p.from.Height)
		off := max(width-p.to.Width, p.to.Width-width, height-p.to.Height, p.to.Height-height)
		if off <= 1 {
			near, exact = near+1, exact+1-off
		}
	}
	return near, exact
}

// infer tries every box that the files' widths and heights make. Of equals it takes the mode that changes a picture least.
func infer(pairs []pair) sizing {
	var widths, heights []int
	for _, p := range pairs {
		widths, heights = append(widths, p.to.Width), append(heights, p.to.Height)
	}
	slices.Sort(widths)
	slices.Sort(heights)
	widths, heights = slices.Compact(widths), slices.Compact(heights)
	best, bestExact := sizing{fits: -1, measured: len(pairs)}, 0
	for _, mode := range []imageops.Mode{imageops.Limit, imageops.Fit, imageops.Fill} {
		for _, width := range widths {
			for _, height := range heights {
				resize := imageops.Resize{Mode: mode, Width: width, Height: height}
				near, exact := explains(resize, pairs)
				if near > best.fits || (near == best.fits && exact > bestExact && mode == best.resize.Mode) {
					best.resize, best.fits, bestExact = resize, near, exact
				}
			}
		}
	}
	best.question(pairs)
	return best
}

// question finds what else would explain the files as well, and drops a bound that none of them reached.
func (s *sizing) question(pairs []pair) {
	asGood := func(mode imageops.Mode, width, height int) bool {
		near, _ := explains(imageops.Resize{Mode: mode, Width: width, Height: height}, pairs)
		return near >= s.fits
	}
	r := s.resize
	switch {
	case 4*s.fits < 3*s.measured:
		s.doubt = fmt.Sprintf("%s gives the size of only %d of its %d files, so take its resize from the application", r, s.fits, s.measured)
	case r.Mode == imageops.Fill:
	case asGood(imageops.Limit, 2*r.Width, 2*r.Height):
		s.doubt = "no sampled file was shrunk, so its real box may be larger than " + r.String()
	case asGood(imageops.Fill, r.Width, r.Height):
		s.doubt = "every sampled original has its proportions, so it may be a fill, or have a larger box than " + r.String()
	case asGood(r.Mode, r.Width, 0):
		s.resize.Height, s.doubt = 0, fmt.Sprintf("no sampled file was held back by its height, so a bound on that, of %d or more, is unknown", r.Height)
	case asGood(r.Mode, 0, r.Height):
		s.resize.Width, s.doubt = 0, fmt.Sprintf("no sampled file was held back by its width, so a bound on that, of %d or more, is unknown", r.Width)
	}
}
