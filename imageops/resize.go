package imageops

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Mode is a way of fitting a picture to a box.
type Mode string

// The first five modes have CarrierWave's meanings. The rest are written as ImageMagick geometry.
const (
	Fit       Mode = "fit"       // The largest size inside the box, enlarging if need be.
	Limit     Mode = "limit"     // As Fit, never enlarging.
	Fill      Mode = "fill"      // Exactly the box, cropped by gravity.
	Thumbnail Mode = "thumbnail" // A Fill that is always centred.
	Pad       Mode = "pad"       // Fit, then background out to the box.

	Enlarge Mode = "<" // As Fit, never shrinking.
	Cover   Mode = "^" // The smallest size that covers the box, uncropped.
	Stretch Mode = "!" // Exactly the box, whatever the proportions.
	Scale   Mode = "%" // A percentage of the original's size.
)

const (
	maxSide         = 65500       // The most that JPEG libraries write.
	maxOutputPixels = 128_000_000 // No picture is enlarged beyond this.
	maxPercent      = 10_000
)

// Resize is a mode and its box. A zero side is unbounded, and the zero Resize keeps the original's size.
type Resize struct {
	Mode          Mode
	Width, Height int
	Percent       float64 // For Scale, which has no box.
}

var (
	namedResize    = regexp.MustCompile(`^(fit|limit|fill|thumbnail|pad):(\d*)(x?)(\d*)$`)
	geometryResize = regexp.MustCompile(`^(\d*)x?(\d*)\\?([><^!#]?)$`)
	percentResize  = regexp.MustCompile(`^([\d.]+)%$`)
)

func parseResize(text string) (Resize, error) {
	plain := strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(text), "")), "×", "x")
	if parts := namedResize.FindStringSubmatch(plain); parts != nil {
		mode, width, cross, height := Mode(parts[1]), parts[2], parts[3], parts[4]
		if cross == "" {
			if mode != Thumbnail {
				return Resize{}, fmt.Errorf("resize %q needs a width and a height, as in %s:600x400", text, mode)
			}
			height = width
		}
		return parseBox(text, mode, width, height)
	}
	if parts := geometryResize.FindStringSubmatch(plain); parts != nil && parts[1]+parts[2] != "" {
		return parseBox(text, modeOfFlag(parts[3]), parts[1], parts[2])
	}
	if parts := percentResize.FindStringSubmatch(plain); parts != nil {
		if percent, err := strconv.ParseFloat(parts[1], 64); err == nil {
			r := Resize{Mode: Scale, Percent: percent}
			return r, r.validate()
		}
	}
	return Resize{}, fmt.Errorf("resize %q is not understood: write fit, limit, fill, thumbnail or pad, then a size, as in fill:600x400; "+
		"or geometry such as 100x100, which one of > < ^ ! # may follow, or 50%%", text)
}

// modeOfFlag reads the character that ends an ImageMagick or Paperclip geometry.
func modeOfFlag(flag string) Mode {
	switch flag {
	case "":
		return Fit
	case ">":
		return Limit
	case "#":
		return Fill
	}
	return Mode(flag)
}

func parseBox(text string, mode Mode, width, height string) (Resize, error) {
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
	r := Resize{Mode: mode, Width: sides[0], Height: sides[1]}
	return r, r.validate()
}

func (r Resize) validate() error {
	short, long := min(r.Width, r.Height), max(r.Width, r.Height)
	area := int64(short) * int64(long)
	switch r.Mode {
	case "":
		return nil
	case Scale:
		if !(r.Percent > 0 && r.Percent <= maxPercent) {
			return fmt.Errorf("resize %q must be above 0%% and at most %d%%", r, maxPercent)
		}
		return nil
	case Limit:
		area = 0
	case Fit, Enlarge:
		// A long box, such as 800x60000, is a common way to bound one side.
		area = int64(short) * int64(short)
	case Cover, Stretch:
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
	box := unless(r.Width == 0, strconv.Itoa(r.Width)) + "x" + unless(r.Height == 0, strconv.Itoa(r.Height))
	switch r.Mode {
	case Scale:
		return decimal(r.Percent) + "%"
	case Enlarge, Cover, Stretch:
		return box + string(r.Mode)
	default:
		return string(r.Mode) + ":" + box
	}
}
