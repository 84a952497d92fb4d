package imageops

import (
	"context"
	"image/color"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// compose lays the picture on the target's background, which pads it and flattens its transparency.
func compose(_ context.Context, picture *raster.Image, t target, arena *raster.Arena) (*raster.Image, error) {
	background, model := t.backgroundColor(), raster.RGBA
	if !t.padded() && (background.A == 0 || picture.Model != raster.RGBA) {
		return picture, nil
	}
	if background.A == 255 {
		model = raster.RGB
	}
	canvas := arena.Image(model, t.canvas.X, t.canvas.Y)
	for c, plane := range canvas.Planes {
		plane.Fill(canvas.Bounds(), []byte{background.R, background.G, background.B, background.A}[c])
	}
	canvas.Draw(picture.AsRGB(), t.picture.Min, true, arena)
	return canvas, nil
}

// backgroundColor is premultiplied. White shows through it in a format without transparency.
func (t target) backgroundColor() color.RGBA {
	var c color.RGBA
	if t.Background.Valid {
		c, _ = color.RGBAModel.Convert(t.Background.Color).(color.RGBA)
	}
	if t.Format == JPEG {
		white := 255 - c.A
		return color.RGBA{c.R + white, c.G + white, c.B + white, 255}
	}
	return c
}
