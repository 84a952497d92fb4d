//go:build cgo

package jpegcodec

// #include "turbo.h"
import "C"

import (
	"context"
	"unsafe"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/internal/buffer"
)

const blockBytes = 2 * coefficients

// chunkSize is the size of the pieces in which rows of coefficients are held. Large arrays all use one size,
// which any picture can reuse.
func chunkSize(rows, rowBytes int) int {
	const usual = 1 << 20
	return max(min(usual, rows*rowBytes), rowBytes)
}

// rowsHeld is how many rows of a component's blocks are needed at once, in a file of several scans.
func (h *Header) rowsHeld(s sampling) int {
	if h.script != nil {
		return s.v
	}
	_, down := h.blocks(s)
	return down
}

// Memory bounds what Decode allocates, in Go and in C.
func (h *Header) Memory(need raster.Request) int64 {
	const tables, perScan = 256 << 10, 64 << 10
	total := int64(tables)
	if h.script != nil {
		total += perScan * int64(len(h.script.scans))
	}
	// Only the library knows the model, and this one is reduced least.
	for _, c := range h.layout(need, raster.RGB).components {
		total += raster.PlaneMemory(c.width, c.height)
		if h.multiScan {
			across, _ := h.blocks(c.sampling)
			held, rowBytes := h.rowsHeld(c.sampling), across*blockBytes
			chunk := chunkSize(held, rowBytes)
			total += int64(buffer.Capacity(chunk)) * int64(ceilDiv(held, chunk/rowBytes))
		}
	}
	return total
}

// Decode gives the stored planes, each reduced and cut to the rows that are needed.
func (h *Header) Decode(ctx context.Context, data []byte, need raster.Request, arena *raster.Arena) (*raster.Image, error) {
	return newJob().decode(ctx, h, withoutZeroTail(data), need, arena)
}

func (j *job) decode(ctx context.Context, h *Header, data []byte, need raster.Request, arena *raster.Arena) (*raster.Image, error) {
	defer j.pins.Unpin()
	views := wholeFile(len(data))
	if err := j.read(ctx, data, views, nil); err != nil {
		return nil, err
	}
	img := &raster.Image{Model: modelOf(j.c.space)}
	if n := img.Model.Channels(); n != int(j.c.components) || n != len(h.sampling) {
		return nil, raster.UnsupportedError("an unknown colour space")
	}
	l := h.layout(need, img.Model)
	if h.script != nil {
		views = h.script.views(len(data), l.neededScans(h.script, need.Quality))
	}
	cLayout := &C.turbo_layout{
		width: C.int(h.Width), height: C.int(h.Height), first_band: C.int(l.firstBand), end_band: C.int(l.endBand),
		scans_abreast: h.script != nil,
	}
	scratch := &raster.Arena{Pool: arena.Pool}
	defer scratch.Release()
	for i, c := range l.components {
		plane := arena.Plane(c.width, c.height, c.extent)
		plane.Averaged = c.reduction > 1
		img.Planes = append(img.Planes, plane)
		j.attach(i, plane)
		cLayout.components[i].block_side = C.int(blockSide / c.reduction)
		if h.multiScan {
			across, down := h.blocks(c.sampling)
			j.lendCoefficients(&cLayout.components[i], across, down, h.rowsHeld(c.sampling), scratch)
		}
	}
	return img, j.read(ctx, data, views, cLayout)
}

// lendCoefficients gives an array of across by down blocks, in which only held rows have memory of their own.
func (j *job) lendCoefficients(array *C.struct_jvirt_barray_control, across, down, held int, arena *raster.Arena) {
	rows, rowBytes := make([]C.JBLOCKROW, down), across*blockBytes
	var chunk []byte
	for y := range held {
		if len(chunk) < rowBytes {
			chunk = arena.Bytes(chunkSize(held, rowBytes))
			j.pins.Pin(&chunk[0])
		}
		rows[y], chunk = C.JBLOCKROW(unsafe.Pointer(&chunk[0])), chunk[rowBytes:]
	}
	for y := held; y < down; y++ {
		rows[y] = rows[y-held]
	}
	j.pins.Pin(&rows[0])
	array.rows, array.blocks_across, array.blocks_down, array.rows_held = &rows[0], C.JDIMENSION(across), C.JDIMENSION(down), C.JDIMENSION(held)
}

// read only parses the header if layout is nil.
func (j *job) read(ctx context.Context, data []byte, views []view, layout *C.turbo_layout) error {
	j.pins.Pin(&data[0])
	files := make([]C.turbo_file, len(views))
	for i, view := range views {
		spans := make([]C.turbo_span, len(view))
		for k, s := range view {
			_ = data[s.end-1] // The check that C lacks.
			spans[k] = C.turbo_span{start: C.size_t(s.start), end: C.size_t(s.end)}
		}
		j.pins.Pin(&spans[0])
		files[i] = C.turbo_file{data: (*C.uint8_t)(&data[0]), spans: &spans[0], span_count: C.int(len(spans))}
	}
	return j.run(ctx, func(c *C.turbo_job) C.turbo_status { return C.turbo_decode(c, &files[0], C.int(len(files)), layout) })
}

func modelOf(space C.J_COLOR_SPACE) raster.Model {
	switch space {
	case C.JCS_YCbCr:
		return raster.YCbCr
	case C.JCS_RGB:
		return raster.RGB
	case C.JCS_CMYK:
		return raster.CMYK
	case C.JCS_YCCK:
		return raster.YCCK
	}
	return raster.Gray
}
