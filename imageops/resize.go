package imageops

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Mode is a way of fitting a picture to a box.
type Mode string

// The modes have CarrierWave's meanings.
const (
	Fit       Mode = "fit"       // The largest size inside the box, enlarging if need be.
	Limit     Mode = "limit"     // As Fit, never enlarging.
	Fill      Mode = "fill"      // Exactly the box, cropped by gravity.
	Thumbnail Mode = "thumbnail" // A Fill that is always centred.
	Pad       Mode = "pad"       // Fit, then background out to the box.
)

const (
	maxSide         = 65500       // The most that JPEG libraries write.
	maxOutputPixels = 128_000_000 // No picture is enlarged beyond this.
)

// Resize is a mode and its box. A zero side is unbounded, and the zero Resize keeps the original's size.
type Resize struct {
	Mode          Mode
	Width, Height int
}

var resizeSyntax = regexp.MustCompile(`^(fit|limit|fill|thumbnail|pad):(\d*)([x×]?)(\d*)$`)

func parseResize(text string) (Resize, error) {
	parts := resizeSyntax.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if parts == nil {
		return Resize{}, fmt.Errorf("resize %q is not understood: write fit, limit, fill, thumbnail or pad, then a size, as in fill:600x400", text)
	}
	mode, width, cross, height := Mode(parts[1]), parts[2], parts[3], parts[4]
	if cross == "" {
		if mode != Thumbnail {
			return Resize{}, fmt.Errorf("resize %q needs a width and a height, as in %s:600x400", text, mode)
		}
		height = width
	}
	var sides [2]int
	for i, digits := range []string{width, height} {
		if digits == "" {
			continue
		}
		side, err := strconv.Atoi(digits)
		if err != nil || side < 1 || side > maxSide {
			return Resize{}, fmt.Errorf("resize %q: each side must be from 1 to %d pixels", text, maxSide)
		}
		sides[i] = side
	}
	r := Resize{mode, sides[0], sides[1]}
	return r, r.validate()
}

func (r Resize) validate() error {
	short, long := min(r.Width, r.Height), max(r.Width, r.Height)
	area := int64(short) * int64(long)
	switch r.Mode {
	case "":
		return nil
	case Limit:
		area = 0
	case Fit:
		// A long box, such as 800x60000, is a common way to bound one side.
		area = int64(short) * int64(short)
	case Fill, Thumbnail, Pad:
		if short == 0 {
			return fmt.Errorf("resize %q needs a width and a height, as in %s:600x400", r, r.Mode)
		}
	default:
		return fmt.Errorf("resize %q has an unknown mode", r)
	}
	switch {
	case short < 0 || long == 0 || long > maxSide:
		return fmt.Errorf("resize %q needs a width or a height from 1 to %d pixels", r, maxSide)
	case area > maxOutputPixels:
		return fmt.Errorf("resize %q is over %d megapixels: choose a smaller size", r, maxOutputPixels/1_000_000)
	}
	return nil
}

// String gives the resize as a job file spells it.
func (r Resize) String() string {
	side := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	return string(r.Mode) + ":" + side(r.Width) + "x" + side(r.Height)
}
