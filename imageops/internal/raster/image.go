package raster

import (
	"bytes"
	"image"

	"github.com/reprint/reprint/imageops/internal/scanline"
)

// Image lends a whole picture of w by h arbitrary pixels.
func (a *Arena) Image(model Model, w, h int) *Image {
	img := &Image{Model: model, Planes: make([]Plane, model.Channels())}
	for c := range img.Planes {
		img.Planes[c] = a.Plane(w, h, Box{W: float64(w), H: float64(h)})
	}
	return img
}

// Like lends a plane with the size and extent of p.
func (a *Arena) Like(p Plane) Plane { return a.Plane(p.W, p.H, p.Extent) }

// Clone lends a copy of a picture.
func (a *Arena) Clone(img *Image) *Image {
	clone := &Image{Model: img.Model, Coding: img.Coding}
	for _, src := range img.Planes {
		dst := a.Like(src)
		for y := range src.H {
			copy(dst.Row(y), src.Row(y))
		}
		clone.Planes = append(clone.Planes, dst)
	}
	return clone
}

// Scratch gives an arena of the same pool, for memory that is needed only briefly.
func (a *Arena) Scratch() *Arena { return &Arena{Pool: a.Pool} }

// Bounds is the size of the first plane, which is the finest.
func (img *Image) Bounds() image.Rectangle { return image.Rect(0, 0, img.Planes[0].W, img.Planes[0].H) }

// Cell is the number of pixels, each way, to a sample of one of the picture's planes.
func (img *Image) Cell(p Plane) image.Point {
	first := img.Planes[0]
	return image.Pt((first.W+p.W-1)/p.W, (first.H+p.H-1)/p.H)
}

// Rows appends row y of every plane to rows[:0].
func (img *Image) Rows(rows [][]byte, y int) [][]byte {
	rows = rows[:0]
	for _, plane := range img.Planes {
		rows = append(rows, plane.Row(y))
	}
	return rows
}

// Premultiply scales row y of a picture with straight alpha, as its model wants.
func (img *Image) Premultiply(y int) {
	if last := len(img.Planes) - 1; img.Model.HasAlpha() {
		for _, plane := range img.Planes[:last] {
			scanline.Premultiply(plane.Row(y), img.Planes[last].Row(y))
		}
	}
}

// WithoutIdleAlpha gives the planes of an RGBA picture as RGB if every pixel is opaque, and else img.
func (img *Image) WithoutIdleAlpha() *Image {
	if img.Model != RGBA {
		return img
	}
	alpha := img.Planes[3]
	for y := range alpha.H {
		if bytes.Count(alpha.Row(y), []byte{255}) != alpha.W {
			return img
		}
	}
	return &Image{Model: RGB, Planes: img.Planes[:3], Coding: img.Coding}
}

// AsRGB gives a Gray picture as RGB whose planes are one and the same, and any other as it is.
func (img *Image) AsRGB() *Image {
	if img.Model != Gray {
		return img
	}
	return &Image{Model: RGB, Planes: []Plane{img.Planes[0], img.Planes[0], img.Planes[0]}}
}

// StraightRows gives a function that yields the rows of a picture with its alpha divided out.
// They are valid until its next call.
func (img *Image) StraightRows(arena *Arena) func(y int) [][]byte {
	var rows [][]byte
	if !img.Model.HasAlpha() {
		return func(y int) [][]byte { rows = img.Rows(rows, y); return rows }
	}
	last, w := len(img.Planes)-1, img.Planes[0].W
	straight := arena.Bytes(last * w)
	return func(y int) [][]byte {
		rows = img.Rows(rows, y)
		for c := range last {
			scanline.Unpremultiply(straight[c*w:][:w], rows[c], rows[last])
			rows[c] = straight[c*w:][:w]
		}
		return rows
	}
}

// Join interleaves a Gray, RGB or RGBA picture, with straight alpha.
func (img *Image) Join(arena *Arena) *image.NRGBA {
	bounds := img.Bounds()
	dst := &image.NRGBA{Pix: arena.Bytes(4 * bounds.Dx() * bounds.Dy()), Stride: 4 * bounds.Dx(), Rect: bounds}
	opaque := arena.Bytes(bounds.Dx())
	scanline.Fill(opaque, 255)
	straight, rows := img.AsRGB().StraightRows(arena), [][]byte{3: opaque}
	for y := range bounds.Dy() {
		copy(rows, straight(y))
		scanline.Interleave(dst.Pix[y*dst.Stride:], rows)
	}
	return dst
}

// YCbCr lends a whole picture whose chroma samples each cover a cell of that many pixels.
func (a *Arena) YCbCr(w, h int, cell image.Point) *Image {
	img := a.Image(Gray, w, h)
	across, down := (w+cell.X-1)/cell.X, (h+cell.Y-1)/cell.Y
	extent := Box{W: float64(across * cell.X), H: float64(down * cell.Y)}
	return &Image{Model: YCbCr, Planes: append(img.Planes, a.Plane(across, down, extent), a.Plane(across, down, extent))}
}

// WithAlpha turns RGB into RGBA by adding a plane. It premultiplies the colours in place.
func (img *Image) WithAlpha(alpha Plane) *Image {
	out := &Image{Model: RGBA, Planes: append(img.Planes[:3:3], alpha), Coding: img.Coding}
	for y := range alpha.H {
		out.Premultiply(y)
	}
	return out
}
