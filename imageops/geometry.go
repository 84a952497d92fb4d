package imageops

import (
	"cmp"
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// layout places a version, in the coordinates of pictures as displayed.
type layout struct {
	crop    raster.Box      // The part of the original that is shown.
	picture image.Rectangle // Where that part lands on the canvas.
	canvas  image.Point     // The size of the output.
	missed  bool            // The version's Crop holds none of the picture.
}

// subjectFinder slides a window within a part of the original to where the subject is.
type subjectFinder func(window, room raster.Box) raster.Box

// stayCentred stands in for a subjectFinder until there are pixels to look at.
func stayCentred(window, _ raster.Box) raster.Box { return window }

// Size gives the size of the output for an original that is displayed at width by height.
func (v Version) Size(width, height int) (w, h int) {
	canvas := v.target(image.Pt(max(width, 1), max(height, 1)), stayCentred).canvas
	return canvas.X, canvas.Y
}

// place lays the version out on a source of that size.
func (v Version) place(source image.Point, findSubject subjectFinder) layout {
	kept := v.Crop.within(source)
	missed := kept.Empty()
	if missed {
		kept = image.Rectangle{Max: source}
	}
	size, bounds := v.Resize.size(kept.Size()), image.Pt(v.Resize.Width, v.Resize.Height)
	l := layout{crop: boxOf(kept), picture: image.Rectangle{Max: size}, canvas: size, missed: missed}
	switch v.Resize.Mode {
	case Fill, Thumbnail:
		l.crop = v.window(l.crop, source, findSubject)
	case Pad:
		l.canvas, l.picture = bounds, v.Gravity.align(size, image.Rectangle{Max: bounds})
	default:
	}
	return l
}

// size is that of the resized picture, before any padding.
func (r Resize) size(original image.Point) image.Point {
	bounds := image.Pt(r.Width, r.Height)
	switch r.Mode {
	case Fit, Pad:
		return fitInside(original, bounds)
	case Limit:
		if exceeds(original, bounds) {
			return fitInside(original, bounds)
		}
	case Enlarge:
		if !exceeds(original, bounds) {
			return fitInside(original, bounds)
		}
	case Cover:
		if isWider(original, bounds) && bounds.Y > 0 || bounds.X == 0 {
			return fitInside(original, image.Pt(0, bounds.Y))
		}
		return fitInside(original, image.Pt(bounds.X, 0))
	case Fill, Thumbnail, Stretch:
		return image.Pt(cmp.Or(bounds.X, original.X), cmp.Or(bounds.Y, original.Y))
	case Scale:
		return image.Pt(max(round(float64(original.X)*r.Percent/100), 1), max(round(float64(original.Y)*r.Percent/100), 1))
	}
	return original
}

func exceeds(size, bounds image.Point) bool {
	return bounds.X > 0 && size.X > bounds.X || bounds.Y > 0 && size.Y > bounds.Y
}

// isWider reports whether a has at least as much width for its height as b.
func isWider(a, b image.Point) bool { return int64(b.X)*int64(a.Y) <= int64(b.Y)*int64(a.X) }

// fitInside scales size to touch bounds from within. It works in integers, so that halves round up exactly.
func fitInside(size, bounds image.Point) image.Point {
	scale := func(side, to, from int) int {
		return int(max((2*int64(side)*int64(to)+int64(from))/(2*int64(from)), 1))
	}
	if bounds.Y == 0 || bounds.X > 0 && isWider(size, bounds) {
		return image.Pt(bounds.X, scale(size.Y, bounds.X, size.X))
	}
	return image.Pt(scale(size.X, bounds.Y, size.Y), bounds.Y)
}

// window is the largest part of room that has the proportions of the version's box.
func (v Version) window(room raster.Box, source image.Point, findSubject subjectFinder) raster.Box {
	across, down := float64(v.Resize.Width), float64(v.Resize.Height)
	w, h := min(room.W, room.H*across/down), min(room.H, room.W*down/across)
	gravity := v.Gravity
	if v.Resize.Mode == Thumbnail {
		gravity = Centre
	}
	x, y := gravity.anchor()
	window := raster.Box{X: room.X + x*(room.W-w), Y: room.Y + y*(room.H-h), W: w, H: h}
	switch {
	case v.Focus.Valid:
		window.X, window.Y = v.Focus.X.of(source.X)-w/2, v.Focus.Y.of(source.Y)-h/2
	case gravity == Smart:
		window = findSubject(window, room)
	}
	window.X, window.Y = max(min(window.X, room.X+room.W-w), room.X), max(min(window.Y, room.Y+room.H-h), room.Y)
	return window
}

// shrink is the number of the original's pixels to one of the version's, in the direction that has fewer.
func (l layout) shrink() float64 {
	return min(l.crop.W/float64(l.picture.Dx()), l.crop.H/float64(l.picture.Dy()))
}

func (l layout) padded() bool { return l.picture.Size() != l.canvas }

// toCanvas follows a box of the source to the version.
func (l layout) toCanvas(b raster.Box) raster.Box { return project(b, l.crop, boxOf(l.picture)) }

// toSource follows a box of the version back to the source.
func (l layout) toSource(b raster.Box) raster.Box { return project(b, boxOf(l.picture), l.crop) }

// project moves and stretches b in the way that takes from to to.
func project(b, from, to raster.Box) raster.Box {
	x, y := to.W/from.W, to.H/from.H
	return raster.Box{X: to.X + (b.X-from.X)*x, Y: to.Y + (b.Y-from.Y)*y, W: b.W * x, H: b.H * y}
}

func boxOf(r image.Rectangle) raster.Box {
	return raster.Box{X: float64(r.Min.X), Y: float64(r.Min.Y), W: float64(r.Dx()), H: float64(r.Dy())}
}

// pixelsOf rounds the edges of a box.
func pixelsOf(b raster.Box) image.Rectangle {
	return image.Rect(round(b.X), round(b.Y), round(b.X+b.W), round(b.Y+b.H))
}

func area(size image.Point) int64 { return int64(size.X) * int64(size.Y) }
