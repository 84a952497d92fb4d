package imageops

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Watermark is a picture laid over a version. [Version.SetWatermark] gives the picture.
// It is made smaller where it would not fit inside the margins.
type Watermark struct {
	Position Gravity // Unset: SouthEast. The centre is [Middle].
	Margin   Length  // A share is of the version's shorter side.
	Scale    float64 // Its width as a share of the version's. Unset: its own size.
	Opacity  float64 // Unset: 1.

	picture *watermarkPicture
}

// Middle is the Position of a centred Watermark.
const Middle Gravity = "centre"

// watermarkPicture is shared by every copy of a Version, and never changes.
type watermarkPicture struct {
	digest string
	size   image.Point
}

// SetWatermark gives the version a watermark from the bytes of an image file in any readable format.
func (v *Version) SetWatermark(file []byte) error {
	info, err := NewProcessor(Limits{}).Inspect(file)
	if err != nil {
		return fmt.Errorf("watermark: %w", err)
	}
	digest := sha256.Sum256(file)
	v.Watermark.picture = &watermarkPicture{hex.EncodeToString(digest[:16]), image.Pt(info.Width, info.Height)}
	return nil
}

func parsePosition(text string) (Gravity, error) {
	switch g, err := parseGravity(text); {
	case err != nil || g == Smart:
		return "", fmt.Errorf("watermark.position %q is not known: use centre or a point of the compass, such as southeast", text)
	case g == SouthEast:
		return "", nil
	default:
		return cmp.Or(g, Middle), nil
	}
}

func parseMargin(text string) (Length, error) {
	l, ok := parseLength(text)
	if l.Unit == Fraction && l.Value >= 1 {
		l.Unit = Pixels
	}
	if !ok || l.Value < 0 || l.Unit != Pixels && l.of(1) >= 0.5 {
		return Length{}, fmt.Errorf("watermark.margin %q must be a number of pixels, or a percentage below 50%%", text)
	}
	return l, nil
}

func (w Watermark) opacity() float64 { return cmp.Or(w.Opacity, 1) }

// mark is a watermark placed on a canvas.
type mark struct {
	Watermark
	box  raster.Box
	clip image.Rectangle // The pixels of box that show.
}

// place gives no mark where there is no picture.
func (w Watermark) place(canvas image.Point) []mark {
	if w.picture == nil {
		return nil
	}
	short := min(canvas.X, canvas.Y)
	// A margin chosen for large versions must leave room on a small one.
	room := image.Rectangle{Max: canvas}.Inset(min(round(w.Margin.of(short)), short*2/5))
	size := w.picture.size
	if w.Scale > 0 {
		size = fitInside(size, image.Pt(max(round(w.Scale*float64(canvas.X)), 1), 0))
	}
	if exceeds(size, room.Size()) {
		size = fitInside(w.picture.size, room.Size())
	}
	at := cmp.Or(w.Position, SouthEast).align(size, room)
	return []mark{{w, boxOf(at), at}}
}
