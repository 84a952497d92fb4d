package imageops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"image"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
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

const maxWatermarkPixels = 32_000_000

// watermarkPicture is shared by every copy of a Version, and never changes.
type watermarkPicture struct {
	*raster.Image // RGBA in sRGB.
	digest        string
}

// SetWatermark gives the version a watermark from the bytes of an image file in any readable format.
func (v *Version) SetWatermark(file []byte) error {
	img, err := readWatermark(file)
	if err != nil {
		return fmt.Errorf("watermark: %w", err)
	}
	digest := sha256.Sum256(file)
	v.Watermark.picture = &watermarkPicture{img, hex.EncodeToString(digest[:16])}
	return nil
}

func readWatermark(file []byte) (*raster.Image, error) {
	ctx, p := context.Background(), NewProcessor(Limits{MaxPixels: maxWatermarkPixels})
	info, err := p.Inspect(file)
	if err != nil {
		return nil, err
	}
	arena := &raster.Arena{Pool: &p.buffers} // Never released: the picture lives on.
	original, err := p.decode(ctx, info, file, raster.Request{}, arena)
	if err != nil {
		return nil, err
	}
	upright, err := p.preview(ctx, original, maxOriginalSide, arena)
	if err != nil {
		return nil, err
	}
	img := arena.Image(raster.RGBA, info.Width, info.Height)
	img.Draw(upright.AsRGB(), image.Point{}, false, arena)
	return img, nil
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
	size := w.picture.Bounds().Size()
	if w.Scale > 0 {
		size = fitInside(size, image.Pt(max(round(w.Scale*float64(canvas.X)), 1), 0))
	}
	if exceeds(size, room.Size()) {
		size = fitInside(w.picture.Bounds().Size(), room.Size())
	}
	at := cmp.Or(w.Position, SouthEast).align(size, room)
	return []mark{{w, boxOf(at), at}}
}

func (p *Processor) watermark(ctx context.Context, picture *raster.Image, t target, arena *raster.Arena) (*raster.Image, error) {
	if len(t.marks) == 0 {
		return picture, nil
	}
	picture = arena.Clone(picture.AsRGB())
	for _, m := range t.marks {
		if m.clip.Empty() {
			continue
		}
		var scaled *raster.Image
		var at image.Rectangle
		for c, plane := range picture.Planes {
			isChroma, zero := c > 0 && picture.Model == raster.YCbCr, 0.0
			if c == 0 || c == 1 && isChroma {
				var err error
				if scaled, at, err = p.scaleMark(ctx, m, picture.Cell(plane), picture.Model, arena); err != nil {
					return nil, err
				}
			}
			if isChroma {
				zero = 128
			}
			plane.Over(at, scaled.Planes[c], scaled.Planes[3], zero, arena)
		}
	}
	return picture, nil
}

// scaleMark renders a mark, at its opacity, for a plane whose samples each cover a cell. It gives three planes
// in the model of the picture, then alpha, and the samples that they lie over.
func (p *Processor) scaleMark(ctx context.Context, m mark, cell image.Point, model raster.Model, arena *raster.Arena) (*raster.Image, image.Rectangle, error) {
	at := image.Rect(m.clip.Min.X/cell.X, m.clip.Min.Y/cell.Y, (m.clip.Max.X+cell.X-1)/cell.X, (m.clip.Max.Y+cell.Y-1)/cell.Y)
	covered := boxOf(image.Rect(at.Min.X*cell.X, at.Min.Y*cell.Y, at.Max.X*cell.X, at.Max.Y*cell.Y))
	scaled, fade := arena.Image(raster.RGBA, at.Dx(), at.Dy()), scanline.NewWeights(m.opacity(), 0, 0, 0)
	for c, src := range m.picture.Planes {
		dst := scaled.Planes[c]
		dst.Extent = project(covered, m.box, src.Extent)
		if err := p.resampler.Resize(ctx, dst, src, 0); err != nil {
			return nil, at, err
		}
		scanline.Mix(dst.Pix, dst.Pix, dst.Pix, dst.Pix, fade)
	}
	if model != raster.YCbCr {
		return scaled, at, nil
	}
	converted, toJPEG := arena.Image(raster.YCbCr, at.Dx(), at.Dy()), colour.JPEGMatrix()
	for y, dst, src := 0, make([][]byte, 3), make([][]byte, 4); y < at.Dy(); y++ {
		toJPEG.Apply(converted.Rows(dst, y), scaled.Rows(src, y))
	}
	converted.Planes = append(converted.Planes, scaled.Planes[3])
	return converted, at, nil
}
