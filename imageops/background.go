package imageops

import (
	"encoding/hex"
	"fmt"
	"image/color"
	"strings"

	"golang.org/x/image/colornames"
)

// Background is the colour behind padding and transparency. The zero Background is unset:
// transparent in formats that have transparency, and white in the others.
type Background struct {
	Color color.NRGBA
	Valid bool
}

func parseBackground(text string) (Background, error) {
	name := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if name == "transparent" || name == "none" {
		return Background{}, nil
	}
	if c, ok := colornames.Map[name]; ok {
		return Background{color.NRGBA(c), true}, nil
	}
	digits := strings.TrimPrefix(name, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	if len(digits) == 6 {
		digits += "ff"
	}
	b, err := hex.DecodeString(digits)
	if err != nil || len(b) != 4 {
		return Background{}, fmt.Errorf(`background %q is not a colour: use a CSS name such as white, "#rgb", "#rrggbb", "#rrggbbaa" or transparent`, text)
	}
	return Background{color.NRGBA{b[0], b[1], b[2], b[3]}, true}, nil
}

// String gives the colour as #rrggbbaa, or nothing when it is unset.
func (b Background) String() string {
	if !b.Valid {
		return ""
	}
	return "#" + hex.EncodeToString([]byte{b.Color.R, b.Color.G, b.Color.B, b.Color.A})
}
