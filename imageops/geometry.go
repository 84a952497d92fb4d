package imageops

import (
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// layout places a version, in the coordinates of pictures as displayed.
type layout struct {
	crop    raster.Box      // The part of the original that is shown.
	picture image.Rectangle // Where that part lands on the canvas.
	canvas  image.Point     // The size of the output.
}

// Size gives the size of the output for an original that is displayed at width by height.
func (v Version) Size(width, height int) (w, h int) {
	canvas := v.layout(width, height).canvas
	return canvas.X, canvas.Y
}

func (v Version) layout(width, height int) layout {
	original, bounds := image.Pt(max(width, 1), max(height, 1)), image.Pt(v.Resize.Width, v.Resize.Height)
	l := layout{crop: raster.Box{W: float64(original.X), H: float64(original.Y)}, canvas: original}
	switch v.Resize.Mode {
	case Fit:
		l.canvas = fitInside(original, bounds)
	case Limit:
		if bounds.X > 0 && original.X > bounds.X || bounds.Y > 0 && original.Y > bounds.Y {
			l.canvas = fitInside(original, bounds)
		}
	case Fill:
		l.canvas, l.crop = bounds, cropToShape(l.crop, bounds, v.Gravity)
	case Thumbnail:
		l.canvas, l.crop = bounds, cropToShape(l.crop, bounds, Centre)
	case Pad:
		size := fitInside(original, bounds)
		x, y := v.Gravity.anchor()
		at := image.Pt(int(x*float64(bounds.X-size.X)), int(y*float64(bounds.Y-size.Y)))
		l.canvas, l.picture = bounds, image.Rectangle{at, at.Add(size)}
		return l
	}
	l.picture = image.Rectangle{Max: l.canvas}
	return l
}

// fitInside scales size to touch bounds from within. It works in integers, so that halves round up exactly.
func fitInside(size, bounds image.Point) image.Point {
	scale := func(side, to, from int) int {
		return int(max((2*int64(side)*int64(to)+int64(from))/(2*int64(from)), 1))
	}
	if bounds.Y == 0 || bounds.X > 0 && int64(bounds.X)*int64(size.Y) <= int64(bounds.Y)*int64(size.X) {
		return image.Pt(bounds.X, scale(size.Y, bounds.X, size.X))
	}
	return image.Pt(scale(size.X, bounds.Y, size.Y), bounds.Y)
}

// cropToShape is the largest part of whole that has the proportions of shape.
func cropToShape(whole raster.Box, shape image.Point, gravity Gravity) raster.Box {
	w := min(whole.W, whole.H*float64(shape.X)/float64(shape.Y))
	h := min(whole.H, whole.W*float64(shape.Y)/float64(shape.X))
	x, y := gravity.anchor()
	return raster.Box{X: whole.X + x*(whole.W-w), Y: whole.Y + y*(whole.H-h), W: w, H: h}
}

// shrink is the number of the original's pixels to one of the version's, in the direction that has fewer.
func (l layout) shrink() float64 {
	return min(l.crop.W/float64(l.picture.Dx()), l.crop.H/float64(l.picture.Dy()))
}

func (l layout) padded() bool { return l.picture.Size() != l.canvas }
