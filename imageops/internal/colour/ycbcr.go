package colour

import (
	"context"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
)

// The gains that undo the limited range.
const (
	lumaGain   = 255.0 / 219
	chromaGain = 255.0 / 224
)

// The shares of red and blue in JPEG's luma, from BT.601.
const jpegRed, jpegBlue = 0.299, 0.114

// FullRange stretches the first of its rows from the limited range.
func FullRange() scanline.Weights { return scanline.NewWeights(lumaGain, 0, 0, -16*lumaGain) }

// Matrix makes three rows from three others.
type Matrix [3]scanline.Weights

// Apply reads and writes the first three rows, which must not be the same ones.
func (m *Matrix) Apply(dst, src [][]byte) {
	for c, weights := range m {
		scanline.Mix(dst[c], src[0], src[1], src[2], weights)
	}
}

// NewMatrix takes YCbCr of that coding to RGB.
func NewMatrix(coding raster.Coding) *Matrix {
	const bt709, smpte240, yCgCo, bt2020, bt2020Constant = 1, 7, 8, 9, 10
	red, blue := jpegRed, jpegBlue
	switch coding.Matrix {
	case bt709:
		red, blue = 0.2126, 0.0722
	case smpte240:
		red, blue = 0.212, 0.087
	case bt2020, bt2020Constant:
		red, blue = 0.2627, 0.0593
	}
	black, luma, chroma := 0.0, 1.0, 1.0
	if coding.Limited {
		black, luma, chroma = 16, lumaGain, chromaGain
	}
	row := func(cb, cr float64) scanline.Weights {
		return scanline.NewWeights(luma, cb*chroma, cr*chroma, -black*luma-128*chroma*(cb+cr))
	}
	if coding.Matrix == yCgCo {
		return &Matrix{row(-1, 1), row(1, 0), row(-1, -1)}
	}
	green := 1 - red - blue
	return &Matrix{row(0, 2-2*red), row(-blue*(2-2*blue)/green, -red*(2-2*red)/green), row(2-2*blue, 0)}
}

// JPEGMatrix takes RGB to YCbCr as in JPEG.
func JPEGMatrix() *Matrix {
	const green, cb, cr = 1 - jpegRed - jpegBlue, 0.5 / (1 - jpegBlue), 0.5 / (1 - jpegRed)
	return &Matrix{
		scanline.NewWeights(jpegRed, green, jpegBlue, 0),
		scanline.NewWeights(-jpegRed*cb, -green*cb, 0.5, 128),
		scanline.NewWeights(0.5, -green*cr, -jpegBlue*cr, 128),
	}
}

// Luma sets dst to the brightness of three rows of RGB.
func Luma(dst []byte, rgb [][]byte) {
	scanline.Mix(dst, rgb[0], rgb[1], rgb[2], scanline.NewWeights(jpegRed, 1-jpegRed-jpegBlue, jpegBlue, 0))
}

// ToJPEG gives a Gray or YCbCr picture as a JPEG holds sRGB, with the same sampling. It may return img.
//
// Colours are converted once for each chroma sample, with the mean luma of its cell. Each luma sample then
// follows the curve for greys, plus what the cell's colour added to that. With 4:2:0 this is a quarter of
// the work, and loses only colour detail that the file cannot hold.
func (t Transform) ToJPEG(ctx context.Context, img *raster.Image, arena *raster.Arena) (*raster.Image, error) {
	toRGB, toJPEG := NewMatrix(t.coding), JPEGMatrix()
	if img.Model == raster.Gray {
		return t.toGray(img, arena), nil
	}
	if t.space == nil && *toRGB == *NewMatrix(raster.Coding{}) {
		return img, nil
	}
	luma, cb, cr := img.Planes[0], img.Planes[1], img.Planes[2]
	out := &raster.Image{Model: raster.YCbCr, Planes: []raster.Plane{arena.Like(luma), arena.Like(cb), arena.Like(cr)}}
	cells := newCells(luma, cb, t.greys(), arena)
	rgb, converted := threeRows(arena.Bytes(3*cb.W)), arena.Bytes(cb.W)
	for y := range cb.H {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		toRGB.Apply(rgb, [][]byte{cells.means(y), cb.Row(y), cr.Row(y)})
		if t.space != nil {
			t.space.apply(rgb, rgb)
		}
		toJPEG.Apply([][]byte{converted, out.Planes[1].Row(y), out.Planes[2].Row(y)}, rgb)
		cells.follow(out.Planes[0], y, converted)
	}
	return out, nil
}

// cells relates a luma plane to chroma that is as fine or half as fine, each way.
type cells struct {
	luma              raster.Plane
	wide              bool
	rows              int
	greys             *[256]byte // Nil where greys stay as they are.
	mean, shift, full []byte
}

func newCells(luma, chroma raster.Plane, greys *[256]byte, arena *raster.Arena) *cells {
	c := &cells{
		luma: luma, wide: chroma.W < luma.W, rows: (luma.H + chroma.H - 1) / chroma.H,
		mean: arena.Bytes(chroma.W), shift: arena.Bytes(chroma.W), full: arena.Bytes(luma.W),
	}
	for i, level := range greys {
		if int(level) != i {
			c.greys = greys
		}
	}
	return c
}

// means gives the luma of the cells in chroma row y.
func (c *cells) means(y int) []byte {
	upper, lower := c.luma.Row(y*c.rows), c.luma.Row(min((y+1)*c.rows, c.luma.H)-1)
	pairs := 0
	if c.wide {
		pairs = c.luma.W / 2
		scanline.Halve(c.mean[:pairs], upper, lower)
	}
	scanline.Mix(c.mean[pairs:], upper[2*pairs:], lower[2*pairs:], lower[2*pairs:], scanline.NewWeights(0.5, 0.5, 0, 0))
	return c.mean
}

// follow writes the luma of chroma row y, given what its means were converted to.
func (c *cells) follow(dst raster.Plane, y int, converted []byte) {
	if c.greys != nil {
		scanline.Lookup(c.mean, c.mean, c.greys)
	}
	shift := c.shift
	scanline.Mix(shift, converted, c.mean, c.mean, scanline.NewWeights(1, -1, 0, 128))
	if c.wide {
		scanline.Double(c.full, shift)
		shift = c.full
	}
	for row := y * c.rows; row < min((y+1)*c.rows, dst.H); row++ {
		src := c.luma.Row(row)
		if c.greys != nil {
			scanline.Lookup(dst.Row(row), src, c.greys)
			src = dst.Row(row)
		}
		scanline.Shift(dst.Row(row), src, shift)
	}
}

// Expand gives a whole Gray or YCbCr picture as RGB at full size, repeating its chroma samples.
// Decoders use it where YCbCr cannot be scaled as it is, as under alpha. Primaries are left alone.
func Expand(img *raster.Image, arena *raster.Arena) *raster.Image {
	luma := img.Planes[0]
	out, matrix := arena.Image(raster.RGB, luma.W, luma.H), NewMatrix(img.Coding)
	out.Coding = raster.Coding{Primaries: img.Coding.Primaries, Transfer: img.Coding.Transfer}
	src, dst := threeRows(arena.Bytes(3*luma.W)), make([][]byte, 3)
	scanline.Fill(src[1], 128)
	scanline.Fill(src[2], 128)
	for y := range luma.H {
		src[0] = luma.Row(y)
		for c, chroma := range img.Planes[1:] {
			row := chroma.Row(min(int(float64(y)*float64(chroma.H)/chroma.Extent.H), chroma.H-1))
			repeat(src[1+c], row, chroma.Extent.W/float64(chroma.W))
		}
		matrix.Apply(out.Rows(dst, y), src)
	}
	return out
}

func repeat(dst, src []byte, times float64) {
	switch times {
	case 1:
		copy(dst, src)
	case 2:
		scanline.Double(dst, src)
	default:
		for x := range dst {
			dst[x] = src[min(int(float64(x)/times), len(src)-1)]
		}
	}
}
