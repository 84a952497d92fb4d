package raster

import (
	"encoding/binary"
	"image/color"

	"github.com/reprint/reprint/imageops/internal/scanline"
)

// Unpack gives each sample of 1, 2, 4 or 8 bits a byte of its own. The first is in the high bits.
func Unpack(dst, src []byte, bits int) {
	mask := byte(1<<bits - 1)
	for x := range dst {
		at := uint(x * bits)
		dst[x] = src[at/8] >> (8 - uint(bits) - at%8) & mask
	}
}

// Narrow keeps the high byte of each 16-bit sample.
func Narrow(dst, src []byte, order binary.ByteOrder) {
	if order == binary.LittleEndian {
		src = src[1:]
	}
	for x := range dst {
		dst[x] = src[2*x]
	}
}

// Palette holds a table for each plane of an RGBA picture.
type Palette [4][256]byte

// NewPalette returns a Palette of opaque black, which is how browsers show an index out of range.
func NewPalette() *Palette {
	p := new(Palette)
	scanline.Fill(p[3][:], 255)
	return p
}

// Set defines a colour.
func (p *Palette) Set(index int, c color.NRGBA) {
	p[0][index], p[1][index], p[2][index], p[3][index] = scanline.Scale(c.R, c.A), scanline.Scale(c.G, c.A), scanline.Scale(c.B, c.A), c.A
}

// Paint fills row y of a picture from indices.
func (p *Palette) Paint(img *Image, y int, indices []byte) {
	for c, plane := range img.Planes {
		scanline.Lookup(plane.Row(y), indices, &p[c])
	}
}

// Model is the simplest that holds every colour.
func (p *Palette) Model() Model {
	for _, alpha := range p[3] {
		if alpha != 255 {
			return RGBA
		}
	}
	if p[0] == p[1] && p[1] == p[2] {
		return Gray
	}
	return RGB
}

// GrayPalette spreads the levels of a sample of that many bits from black to white.
func GrayPalette(bits int) *Palette {
	p, white := NewPalette(), 1<<bits-1
	for i := range white + 1 {
		level := byte(i * 255 / white)
		p.Set(i, color.NRGBA{level, level, level, 255})
	}
	return p
}
