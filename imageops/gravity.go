package imageops

import (
	"fmt"
	"image"
	"slices"
	"strings"
)

// Gravity is the part of a picture that Fill keeps, or the side of the box at which Pad puts it.
type Gravity string

// The points of the compass, as the picture is displayed. The zero Gravity is the centre.
const (
	Centre    Gravity = ""
	North     Gravity = "north"
	NorthEast Gravity = "northeast"
	East      Gravity = "east"
	SouthEast Gravity = "southeast"
	South     Gravity = "south"
	SouthWest Gravity = "southwest"
	West      Gravity = "west"
	NorthWest Gravity = "northwest"
)

// Smart makes Fill keep the part with the most detail, colour and skin. For Pad it is the centre.
const Smart Gravity = "smart"

func (g Gravity) isDirection() bool {
	return slices.Contains([]Gravity{Centre, North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest}, g)
}

func parseGravity(text string) (Gravity, error) {
	switch g := Gravity(strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(text))); {
	case g == "centre" || g == "center":
		return Centre, nil
	case g.isDirection() || g == Smart:
		return g, nil
	}
	return "", fmt.Errorf("gravity %q is not known: use centre, north, northeast, east, southeast, south, southwest, west, northwest or smart", text)
}

// anchor is the share of the spare room that lies left of and above the kept part.
func (g Gravity) anchor() (x, y float64) {
	share := func(has func(s, part string) bool, start, end Gravity) float64 {
		switch {
		case has(string(g), string(start)):
			return 0
		case has(string(g), string(end)):
			return 1
		}
		return 0.5
	}
	return share(strings.HasSuffix, West, East), share(strings.HasPrefix, North, South)
}

// align places a rectangle of that size within room.
func (g Gravity) align(size image.Point, room image.Rectangle) image.Rectangle {
	x, y := g.anchor()
	at := room.Min.Add(image.Pt(int(x*float64(room.Dx()-size.X)), int(y*float64(room.Dy()-size.Y))))
	return image.Rectangle{at, at.Add(size)}
}
