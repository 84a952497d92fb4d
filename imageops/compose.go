package imageops

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// compose lays the picture on the target's background, which pads it and flattens its transparency.
func compose(picture *image.RGBA, t target, arena *raster.Arena) *image.RGBA {
	background := t.backgroundColor()
	if !t.padded() && (background.A == 0 || picture.Opaque()) {
		return picture
	}
	canvas := arena.RGBA(t.canvas.X, t.canvas.Y)
	draw.Draw(canvas, canvas.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(canvas, t.picture, picture, image.Point{}, draw.Over)
	return canvas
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
