package pngcodec

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image/color"

	"github.com/reprint/reprint/imageops/internal/deflate"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
	"github.com/reprint/reprint/internal/buffer"
)

// pass is a smaller picture of every stepX-th pixel of every stepY-th row.
type pass struct{ x, y, stepX, stepY, width, height int }

func (h *Header) passes() []pass {
	all := []pass{{stepX: 1, stepY: 1}}
	if h.interlaced {
		all = nil
		for _, p := range [][4]int{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}} {
			if p[0] < h.Width && p[1] < h.Height {
				all = append(all, pass{x: p[0], y: p[1], stepX: p[2], stepY: p[3]})
			}
		}
	}
	for i, p := range all {
		all[i].width, all[i].height = (h.Width-p.x+p.stepX-1)/p.stepX, (h.Height-p.y+p.stepY-1)/p.stepY
	}
	return all
}

func (h *Header) rowBytes(width int) int { return (width*h.channels*h.depth + 7) / 8 }

// inflatedSize counts every row with the byte that names its predictor.
func (h *Header) inflatedSize() (size int) {
	for _, p := range h.passes() {
		size += p.height * (1 + h.rowBytes(p.width))
	}
	return size
}

// Memory bounds what Decode allocates.
func (h *Header) Memory(raster.Request) int64 {
	const inflater, rowsInHand = 256 << 10, 4
	planes := int64(h.model(h.colours()).Channels())
	return inflater + int64(buffer.Capacity(h.compressed)+buffer.Capacity(h.inflatedSize())+rowsInHand*h.rowBytes(h.Width)) +
		planes*(raster.PlaneMemory(h.Width, h.Height)+raster.PlaneMemory(h.Width, 1))
}

// Decode gives the picture at full size. data is what ReadHeader read.
func (h *Header) Decode(ctx context.Context, data []byte, _ raster.Request, arena *raster.Arena) (*raster.Image, error) {
	scratch := arena.Scratch()
	defer scratch.Release()
	filtered, err := h.inflate(ctx, data, scratch)
	if err != nil {
		return nil, err
	}
	u := unpacker{Header: h, colours: h.colours(), samples: scratch.Bytes(h.Width * h.channels)}
	img := h.newImage(h.model(u.colours), h.Height, arena)
	sparse := h.newImage(img.Model, 1, scratch)
	row, above := scratch.Bytes(h.rowBytes(h.Width)), scratch.Bytes(h.rowBytes(h.Width))
	for _, p := range h.passes() {
		size := h.rowBytes(p.width)
		clear(above)
		for y := p.y; y < h.Height; y += p.stepY {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			predictor := scanline.Predictor(filtered[0])
			if predictor > scanline.Paeth {
				return nil, errors.New("a row has an unknown filter")
			}
			scanline.Restore(row[:size], filtered[1:], above, h.rowBytes(1), predictor)
			if p.stepX == 1 {
				u.unpack(img, y, row)
			} else {
				u.unpack(sparse, 0, row)
				p.scatter(img, y, sparse)
			}
			filtered, row, above = filtered[1+size:], above, row
		}
	}
	return img.WithoutIdleAlpha(), nil
}

func (h *Header) inflate(ctx context.Context, data []byte, arena *raster.Arena) ([]byte, error) {
	if h.inflatedSize()/deflate.MaxRatio > h.compressed {
		return nil, raster.ErrCutShort
	}
	stream := arena.Bytes(h.compressed)[:0]
	for c := range chunks(data) {
		if c.name() != "IDAT" {
			continue
		}
		if !c.intact() {
			return nil, c.damage()
		}
		stream = append(stream, c.payload()...)
	}
	filtered := arena.Bytes(h.inflatedSize())
	return filtered, deflate.Inflate(ctx, filtered, stream)
}

func (p pass) scatter(img *raster.Image, y int, sparse *raster.Image) {
	for c, plane := range img.Planes {
		dst := plane.Row(y)[p.x:]
		for x, sample := range sparse.Planes[c].Row(0)[:p.width] {
			dst[x*p.stepX] = sample
		}
	}
}

// colours is nil unless samples are looked up, as those of small or keyed greys are too.
func (h *Header) colours() *raster.Palette {
	switch key := h.key(); {
	case h.colourType == typePalette:
		palette := raster.NewPalette()
		for i := range h.Palette {
			c := color.NRGBA{h.palette[3*i], h.palette[3*i+1], h.palette[3*i+2], 255}
			if i < len(h.transparency) {
				c.A = h.transparency[i]
			}
			palette.Set(i, c)
		}
		return palette
	case h.depth < 8:
		palette := raster.GrayPalette(h.depth)
		if key != nil {
			palette.Set(int(key[0]), color.NRGBA{})
		}
		return palette
	}
	return nil
}

// key is the bytes of the one pixel value that is transparent, if any is.
func (h *Header) key() []byte {
	if h.colourType != typeGray && h.colourType != typeRGB || len(h.transparency) != 2*h.channels {
		return nil
	}
	if h.depth == 16 {
		return h.transparency
	}
	key := make([]byte, h.channels)
	for c := range key {
		key[c] = h.transparency[2*c+1]
	}
	return key
}

func (h *Header) model(colours *raster.Palette) raster.Model {
	switch {
	case colours != nil:
		return colours.Model()
	case h.channels%2 == 0 || h.key() != nil:
		return raster.RGBA
	case h.channels == 1:
		return raster.Gray
	}
	return raster.RGB
}

func (h *Header) newImage(model raster.Model, height int, arena *raster.Arena) *raster.Image {
	img := arena.Image(model, h.Width, height)
	img.Coding = h.coding
	if model == raster.RGBA && h.channels < 3 && h.colourType != typePalette {
		img.Planes[1], img.Planes[2] = img.Planes[0], img.Planes[0]
	}
	return img
}

// unpacker spreads restored rows over planes.
type unpacker struct {
	*Header
	colours *raster.Palette
	samples []byte
	rows    [][]byte
}

func (u *unpacker) unpack(img *raster.Image, y int, row []byte) {
	samples := u.samples
	switch u.depth {
	case 8:
		samples = row
	case 16:
		raster.Narrow(samples, row, binary.BigEndian)
	default:
		raster.Unpack(samples, row, u.depth)
	}
	if u.colours != nil {
		u.colours.Paint(img, y, samples)
		return
	}
	u.rows = img.Rows(u.rows, y)
	switch u.channels {
	case 1:
		copy(u.rows[0], samples)
	case 2:
		for x := range u.rows[0] {
			u.rows[0][x], u.rows[3][x] = samples[2*x], samples[2*x+1]
		}
	default:
		scanline.Deinterleave(u.rows[:u.channels], samples)
	}
	if img.Model != raster.RGBA {
		return
	}
	alpha, colourPlanes := u.rows[3], (u.channels-1)|1
	if key := u.key(); key != nil {
		for x := range alpha {
			if alpha[x] = 255; bytes.HasPrefix(row[x*len(key):], key) {
				alpha[x] = 0
			}
		}
	}
	for _, colourRow := range u.rows[:colourPlanes] {
		scanline.Premultiply(colourRow, alpha)
	}
}
