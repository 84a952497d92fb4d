package tiffcodec

import (
	"context"
	"image"
	"slices"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
)

// Memory bounds what Decode allocates.
func (h *Header) Memory(raster.Request) int64 {
	const decompressor, jpegPlanes = 1 << 20, 4 + 3 + 16 // Decoded, expanded, and as coefficients.
	planes := int64(h.colours + 1)
	if h.photometric == paletted || h.bits < 8 {
		planes += 3
	}
	total := decompressor + planes*raster.PlaneMemory(h.Width, h.Height) + 4*int64(h.block.X*h.samples)
	if h.compression == jpeg {
		total += 2*int64(h.fileSize) + jpegPlanes*raster.PlaneMemory(h.block.X, h.block.Y+raster.Block)
	}
	return total
}

// Decode gives the picture at full size.
func (h *Header) Decode(ctx context.Context, data []byte, _ raster.Request, arena *raster.Arena) (*raster.Image, error) {
	planes := make([]raster.Plane, h.colours, h.colours+1)
	if h.alpha {
		planes = planes[:cap(planes)]
	}
	for c := range planes {
		planes[c] = arena.Image(raster.Gray, h.Width, h.Height).Planes[0]
	}
	scratch, grid, whole := arena.Scratch(), h.grid(), image.Rect(0, 0, h.Width, h.Height)
	defer scratch.Release()
	n := 0
	for layer := range slices.Chunk(planes, h.samplesInBlock()) {
		for i := range grid.X * grid.Y {
			start, end := h.offsets.Int(n), h.offsets.Int(n)+h.lengths.Int(n)
			if n++; start > len(data) {
				return nil, raster.ErrCutShort
			}
			read, at := h.readRows, image.Pt(i%grid.X*h.block.X, i/grid.X*h.block.Y)
			if h.compression == jpeg {
				read = h.readJPEG
			}
			if err := read(ctx, data[start:min(end, len(data))], layer, image.Rectangle{at, at.Add(h.block)}.Intersect(whole), scratch); err != nil {
				return nil, err
			}
			scratch.Release()
		}
	}
	return h.interpret(ctx, planes, arena)
}

// readRows copies the samples of a block into r of the planes, a byte each.
func (h *Header) readRows(ctx context.Context, block []byte, planes []raster.Plane, r image.Rectangle, arena *raster.Arena) error {
	rows, err := h.open(block)
	if err != nil {
		return err
	}
	const differenced = 2
	step, predicted := h.samplesInBlock(), h.directory.Int(tagPredictor, 1) == differenced
	raw, samples, dst := arena.Bytes((h.block.X*step*h.bits+7)/8), arena.Bytes(h.block.X*step), make([][]byte, len(planes))
	for y := r.Min.Y; y < r.Max.Y; y++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := raster.ReadFull(rows, raw); err != nil {
			return err
		}
		h.toBytes(samples, raw, step, predicted)
		for c, plane := range planes {
			dst[c] = plane.Row(y)[r.Min.X:r.Max.X]
		}
		if step == len(dst) && (step == 3 || step == 4) {
			scanline.Deinterleave(dst, samples)
			continue
		}
		for c, row := range dst {
			for x := range row {
				row[x] = samples[x*step+c]
			}
		}
	}
	return nil
}

func (h *Header) toBytes(samples, raw []byte, step int, predicted bool) {
	order := h.directory.Order
	switch h.bits {
	case 16:
		for i := 2 * step; predicted && i < len(raw); i += 2 {
			order.PutUint16(raw[i:], order.Uint16(raw[i:])+order.Uint16(raw[i-2*step:]))
		}
		raster.Narrow(samples, raw, order)
	case 8:
		copy(samples, raw)
		for i := step; predicted && i < len(samples); i++ {
			samples[i] += samples[i-step]
		}
	default:
		raster.Unpack(samples, raw, h.bits)
	}
}

// interpret turns the file's samples into a picture, in place where it can.
func (h *Header) interpret(ctx context.Context, planes []raster.Plane, arena *raster.Arena) (*raster.Image, error) {
	img, palette := &raster.Image{Planes: planes[:h.colours:h.colours]}, h.palette()
	switch {
	case palette != nil:
		img = arena.Image(palette.Model(), h.Width, h.Height)
	case h.colours == 3:
		img.Model = raster.RGB
	case h.colours == 4:
		img.Model = raster.CMYK
	}
	for y := range h.Height {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if palette != nil {
			palette.Paint(img, y, planes[0].Row(y))
		}
		if h.photometric == lab {
			labToRGB(planes[0].Row(y), planes[1].Row(y), planes[2].Row(y))
		}
		for _, plane := range img.Planes {
			h.settle(plane.Row(y), planes[len(planes)-1].Row(y))
		}
	}
	if !h.alpha {
		return img, nil
	}
	model := raster.RGBA
	if img.Model == raster.CMYK {
		model = raster.CMYKA
	}
	return &raster.Image{Model: model, Planes: append(img.AsRGB().Planes, planes[h.colours])}, nil
}

// settle makes 255 the lightest level of a row, and premultiplies it. alpha is read only if there is any.
func (h *Header) settle(row, alpha []byte) {
	inverted := h.photometric == whiteIsZero || h.photometric == inks
	switch {
	case inverted && h.premultiplied:
		scanline.Mix(row, alpha, row, row, scanline.NewWeights(1, -1, 0, 0))
	case inverted:
		raster.Invert(row, row)
	}
	if h.alpha && !h.premultiplied {
		scanline.Premultiply(row, alpha)
	}
}

func labToRGB(l, a, b []byte) {
	for x := range l {
		rgb := colour.FromLab(float64(l[x])*100/255, float64(int8(a[x])), float64(int8(b[x])))
		l[x], a[x], b[x] = rgb[0], rgb[1], rgb[2]
	}
}
