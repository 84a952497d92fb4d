// Package raster holds pictures as 8-bit planes, the form in which codecs and the resampler meet.
package raster

import "github.com/reprint/reprint/internal/buffer"

// Block is the side of the squares that kernels may touch whole.
const Block = 32

// Box is a rectangle whose edges may lie between pixels.
type Box struct{ X, Y, W, H float64 }

// Empty reports whether the box has no area.
func (b Box) Empty() bool { return b.W <= 0 || b.H <= 0 }

// Intersect is the part that two boxes share.
func (b Box) Intersect(o Box) Box {
	x, y := max(b.X, o.X), max(b.Y, o.Y)
	return Box{x, y, min(b.X+b.W, o.X+o.W) - x, min(b.Y+b.H, o.Y+o.H) - y}
}

// Plane is one channel of a picture. Pix runs on to whole blocks in both directions, then one more row
// and block, so that kernels need no edge cases. What that margin holds is arbitrary.
type Plane struct {
	Pix          []byte
	W, H, Stride int
	// Extent is the part of the original that the samples cover, in the original's pixels.
	// It is what relates reduced, subsampled and cropped planes to one another.
	Extent Box
	// Averaged says that a decoder reduced the plane by averaging squares, which dulls fine detail.
	Averaged bool
}

// Row is the samples of row y.
func (p Plane) Row(y int) []byte { return p.Pix[y*p.Stride:][:p.W] }

// Model says what an Image's planes mean.
type Model int

// The models. Inks are stored inverted, as in JPEG files: 255 is no ink.
const (
	Gray  Model = iota
	YCbCr       // As in JPEG, unless the Image's Coding says otherwise.
	RGB
	RGBA // Premultiplied.
	CMYK
	YCCK
	CMYKA // Premultiplied.
)

// Channels is the number of planes in the model.
func (m Model) Channels() int {
	switch m {
	case Gray:
		return 1
	case YCbCr, RGB:
		return 3
	case CMYKA:
		return 5
	default:
		return 4
	}
}

// HasAlpha reports whether the last plane is alpha.
func (m Model) HasAlpha() bool { return m == RGBA || m == CMYKA }

// Image is a picture whose planes may differ in size.
type Image struct {
	Model  Model
	Planes []Plane
	Coding Coding
}

// Arena lends pooled memory to one goroutine, and takes it all back at once.
type Arena struct {
	Pool *buffer.Pool
	lent [][]byte
}

// Bytes lends n bytes with arbitrary contents.
func (a *Arena) Bytes(n int) []byte {
	b := a.Pool.Get(n)
	a.lent = append(a.lent, b)
	return b
}

// Plane lends a plane of w by h arbitrary samples.
func (a *Arena) Plane(w, h int, extent Box) Plane {
	return Plane{Pix: a.Bytes(planeLen(w, h)), W: w, H: h, Stride: WholeBlocks(w), Extent: extent}
}

// Release returns everything that was lent to the pool.
func (a *Arena) Release() {
	for _, b := range a.lent {
		a.Pool.Put(b)
	}
	a.lent = nil
}

// PlaneMemory is the memory that a plane of w by h holds.
func PlaneMemory(w, h int) int64 { return int64(buffer.Capacity(planeLen(w, h))) }

// WholeBlocks rounds n up to a multiple of Block.
func WholeBlocks(n int) int { return (n + Block - 1) &^ (Block - 1) }

func planeLen(w, h int) int { return WholeBlocks(w)*(WholeBlocks(h)+1) + Block }
