package bmpcodec

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
)

// Memory bounds what Decode allocates.
func (h *Header) Memory(raster.Request) int64 {
	return 4*raster.PlaneMemory(h.Width, h.Height+1) + 4<<10
}

// Decode gives the picture at full size.
func (h *Header) Decode(ctx context.Context, data []byte, _ raster.Request, arena *raster.Arena) (*raster.Image, error) {
	pixels := data[h.start:]
	if h.compression == runs8 || h.compression == runs4 {
		return h.decodeRuns(ctx, pixels, arena)
	}
	rowBytes := (h.Width*h.depth + 7) / 8
	stride := (rowBytes + 3) &^ 3
	if len(pixels) < stride*(h.Height-1)+rowBytes {
		return nil, raster.ErrCutShort
	}
	img, indices := arena.Image(raster.RGB, h.Width, h.Height), arena.Bytes(h.Width)
	alpha := raster.Plane{}
	if h.masks[3] != 0 {
		alpha = arena.Like(img.Planes[0])
	}
	anyAlpha := false
	for y := range h.Height {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		switch row := pixels[y*stride:][:rowBytes]; {
		case h.palette != nil:
			raster.Unpack(indices, row, h.depth)
			h.palette.Paint(img, y, indices)
		case h.depth == 24:
			scanline.Deinterleave([][]byte{img.Planes[2].Row(y), img.Planes[1].Row(y), img.Planes[0].Row(y)}, row)
		default:
			for c, plane := range img.Planes {
				h.extract(plane.Row(y), row, h.masks[c])
			}
			if h.masks[3] != 0 {
				h.extract(alpha.Row(y), row, h.masks[3])
				anyAlpha = anyAlpha || bytes.Count(alpha.Row(y), []byte{0}) < h.Width
			}
		}
	}
	// Many programs declare alpha and leave it at zero, which browsers show as opaque.
	if anyAlpha {
		img = img.WithAlpha(alpha).WithoutIdleAlpha()
	}
	return img, nil
}

// extract spreads the bits under a mask from 0 to 255.
func (h *Header) extract(dst, row []byte, mask uint32) {
	shift := max(bits.TrailingZeros32(mask), bits.Len32(mask)-8) % 32
	gain := 255 << 16 / max(mask>>shift, 1)
	for x := range dst {
		var pixel uint32
		if h.depth == 16 {
			pixel = uint32(binary.LittleEndian.Uint16(row[2*x:]))
		} else {
			pixel = binary.LittleEndian.Uint32(row[4*x:])
		}
		dst[x] = byte((pixel&mask>>shift*gain + 1<<15) >> 16)
	}
}

// decodeRuns leaves skipped pixels at the palette's first colour.
func (h *Header) decodeRuns(ctx context.Context, codes []byte, arena *raster.Arena) (*raster.Image, error) {
	const endOfRow, endOfPicture, skip = 0, 1, 2
	indices := arena.Image(raster.Gray, h.Width, h.Height).Planes[0]
	clear(indices.Pix)
	for x, y := 0, 0; y < h.Height && (y < h.Height-1 || x < h.Width); {
		if len(codes) < 2 {
			return nil, raster.ErrCutShort
		}
		count, value, rest := int(codes[0]), int(codes[1]), codes[2:]
		row := indices.Row(y)[min(x, h.Width):]
		switch literal := (value*h.depth + 15) / 16 * 2; {
		case count > 0:
			var pair [2]byte
			raster.Unpack(pair[:], []byte{codes[1], codes[1]}, h.depth)
			for i := range min(count, len(row)) {
				row[i] = pair[i%2]
			}
			x += count
		case value == endOfRow:
			x, y = 0, y+1
		case value == endOfPicture:
			y = h.Height
		case value == skip && len(rest) >= 2:
			x, y, rest = x+int(rest[0]), y+int(rest[1]), rest[2:]
		case value > skip && len(rest) >= literal:
			raster.Unpack(row[:min(value, len(row))], rest, h.depth)
			x, rest = x+value, rest[literal:]
		default:
			return nil, raster.ErrCutShort
		}
		codes = rest
	}
	img := arena.Image(raster.RGB, h.Width, h.Height)
	for y := range h.Height {
		h.palette.Paint(img, y, indices.Row(y))
	}
	return img, ctx.Err()
}
