package imageops

import (
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Length is a distance across a picture.
type Length struct {
	Value float64
	Unit  Unit
}

const maxLength = 1e9

// Unit says what a Length counts.
type Unit string

// The units.
const (
	Pixels   Unit = "px"
	Percent  Unit = "%" // Of the picture's side.
	Fraction Unit = ""  // The same, with 1 for the whole.
)

// String gives the length as a job file spells it.
func (l Length) String() string { return decimal(l.Value) + string(l.Unit) }

// of is the length in pixels, along a side of that many.
func (l Length) of(side int) float64 {
	switch l.Unit {
	case Percent:
		return l.Value * float64(side) / 100
	case Fraction:
		return l.Value * float64(side)
	default:
		return l.Value
	}
}

// isShare reports whether the length is relative, and from none to all of a side.
func (l Length) isShare() bool { return l.Unit != Pixels && l.of(1) >= 0 && l.of(1) <= 1 }

// parseLength takes a bare number for a Fraction.
func parseLength(text string) (l Length, ok bool) {
	for _, unit := range []Unit{Pixels, Percent} {
		if number, found := strings.CutSuffix(strings.ToLower(text), string(unit)); found {
			text, l.Unit = number, unit
		}
	}
	var err error
	l.Value, err = strconv.ParseFloat(strings.TrimSpace(text), 64)
	return l, err == nil && math.Abs(l.Value) < maxLength
}

// parseLengths reads n lengths, apart by commas or spaces, and perhaps in brackets as a database prints them.
// It gives none for a list whose numbers are all missing.
func parseLengths(text string, n int) (lengths []Length, ok bool) {
	if strings.Trim(text, " ,%px+()[]{}") == "" {
		return nil, true
	}
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,()[]{}", r) }) {
		l, ok := parseLength(field)
		if !ok {
			return nil, false
		}
		lengths = append(lengths, l)
	}
	return lengths, len(lengths) == n
}

func parseShare(option, text string) (float64, error) {
	l, ok := parseLength(text)
	if !ok || !l.isShare() || l.Value == 0 {
		return 0, fmt.Errorf("%s %q must be above 0 and at most 1, or a percentage such as 50%%", option, text)
	}
	return l.of(1), nil
}

// Focus is a point of the picture as displayed. The zero Focus is unset.
type Focus struct {
	X, Y  Length
	Valid bool
}

func parseFocus(text string) (Focus, error) {
	at, ok := parseLengths(text, 2)
	switch {
	case !ok:
		return Focus{}, fmt.Errorf("focus %q is not a point: write x,y as in 0.3,0.6 or 30%%,60%% or 120px,80px", text)
	case at == nil:
		return Focus{}, nil
	case slices.ContainsFunc(at, func(l Length) bool { return l.Unit == Fraction && l.Value > 1 }):
		return Focus{}, fmt.Errorf("focus %q could be in pixels or percentages: put px or %% after each number", text)
	}
	return Focus{at[0], at[1], true}, nil
}

// String gives the point as a job file spells it, or nothing when it is unset.
func (f Focus) String() string {
	if !f.Valid {
		return ""
	}
	return f.X.String() + "," + f.Y.String()
}

// Crop is a box on the picture as displayed. The zero Crop is unset.
type Crop struct{ X, Y, Width, Height Length }

var magickCrop = regexp.MustCompile(`^([\d.]+%?)x([\d.]+%?)\+?(-?[\d.]+%?)\+?(-?[\d.]+%?)$`)

func parseCrop(text string) (Crop, error) {
	list := text
	if strings.ContainsAny(text, "+-") {
		list = magickCrop.ReplaceAllString(text, "$3,$4,$1,$2")
	}
	box, ok := parseLengths(list, 4)
	switch {
	case !ok:
		return Crop{}, fmt.Errorf("crop %q is not a box: write x,y,width,height as in 10,20,300,200, or 300x200+10+20", text)
	case !slices.ContainsFunc(box, func(l Length) bool { return l.Value != 0 }):
		return Crop{}, nil // Columns that default to zero.
	case box[2].Value <= 0 || box[3].Value <= 0:
		return Crop{}, fmt.Errorf("crop %q needs a width and a height above zero", text)
	}
	// Nobody crops to a single pixel, so the box's size tells fractions from pixels.
	if max(box[2].Value, box[3].Value) > 1.5 {
		for i := range box {
			if box[i].Unit == Fraction {
				box[i].Unit = Pixels
			}
		}
	}
	return Crop{box[0], box[1], box[2], box[3]}, nil
}

// String gives the box as a job file spells it, or nothing when it is unset.
func (c Crop) String() string {
	if c == (Crop{}) {
		return ""
	}
	return c.X.String() + "," + c.Y.String() + "," + c.Width.String() + "," + c.Height.String()
}

// within is the whole pixels that the box keeps of a picture of that size.
func (c Crop) within(size image.Point) image.Rectangle {
	whole := image.Rectangle{Max: size}
	if c == (Crop{}) {
		return whole
	}
	at := image.Pt(round(c.X.of(size.X)), round(c.Y.of(size.Y)))
	extent := image.Pt(max(round(c.Width.of(size.X)), 1), max(round(c.Height.of(size.Y)), 1))
	return image.Rectangle{at, at.Add(extent)}.Intersect(whole)
}

// round takes halves up.
func round(n float64) int { return int(math.Floor(n + 0.5)) }
