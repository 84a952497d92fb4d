package raster

import (
	"bytes"
	"image"

	"github.com/reprint/reprint/imageops/internal/scanline"
)

// Fill sets a rectangle of the plane to one value.
func (p Plane) Fill(r image.Rectangle, value byte) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		scanline.Fill(p.Row(y)[r.Min.X:r.Max.X], value)
	}
}

// Paste copies the top left of src into r.
func (p Plane) Paste(r image.Rectangle, src Plane) {
	for y := range r.Dy() {
		copy(p.Row(r.Min.Y + y)[r.Min.X:r.Max.X], src.Row(y))
	}
}

// Over lays the top left of src, premultiplied by alpha, over r. zero is the level that stands for
// nothing in both planes: 128 for chroma, and else 0.
func (p Plane) Over(r image.Rectangle, src, alpha Plane, zero float64, arena *Arena) {
	add := scanline.NewWeights(1, 1, -zero/255, 0)
	through := arena.Bytes(r.Dx())
	for y := range r.Dy() {
		dst := p.Row(r.Min.Y + y)[r.Min.X:r.Max.X]
		Invert(through, alpha.Row(y))
		scanline.Premultiply(dst, through)
		scanline.Mix(dst, dst, src.Row(y), through, add)
	}
}

// Draw lays an RGB or RGBA picture over another, with its corner at a point inside it.
// Without blend, it replaces what is there, transparency included.
func (img *Image) Draw(src *Image, at image.Point, blend bool, arena *Arena) {
	r := src.Bounds().Add(at).Intersect(img.Bounds())
	for c, plane := range img.Planes {
		switch {
		case blend && src.Model == RGBA:
			plane.Over(r, src.Planes[c], src.Planes[3], 0, arena)
		case c < len(src.Planes):
			plane.Paste(r, src.Planes[c])
		default:
			plane.Fill(r, 255)
		}
	}
}

// Clear makes a rectangle of an RGBA picture transparent.
func (img *Image) Clear(r image.Rectangle) {
	for _, plane := range img.Planes {
		plane.Fill(r.Intersect(img.Bounds()), 0)
	}
}

// Changed bounds the pixels in which two pictures of one size differ.
func Changed(a, b *image.NRGBA) image.Rectangle {
	var changed image.Rectangle
	for y := range a.Rect.Dy() {
		was, is := a.Pix[y*a.Stride:][:4*a.Rect.Dx()], b.Pix[y*b.Stride:][:4*a.Rect.Dx()]
		if bytes.Equal(was, is) {
			continue
		}
		first, last := 0, len(was)-1
		for was[first] == is[first] {
			first++
		}
		for was[last] == is[last] {
			last--
		}
		changed = changed.Union(image.Rect(first/4, y, last/4+1, y+1))
	}
	return changed
}

// Load fills the plane from rows that lie stride bytes apart.
func (p Plane) Load(rows []byte, stride int) {
	p.Paste(image.Rect(0, 0, p.W, p.H), Plane{Pix: rows, W: p.W, Stride: stride})
}
