//go:build cgo

package jpegcodec

// #include "turbo.h"
import "C"

import (
	"bytes"
	"context"
	"unsafe"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Coefficients are held in chunks of one size, which any picture can reuse. The widest row fits in one.
const (
	chunkBytes = 1 << 20
	blockBytes = 2 * coefficients
)

// Memory bounds what Decode allocates, in Go and in C.
func (h *Header) Memory(need raster.Request) int64 {
	const tables = 256 << 10
	total := int64(tables)
	// Only the library knows the model, and this one is reduced least.
	for _, c := range h.layout(need, raster.RGB).components {
		total += raster.PlaneMemory(c.width, c.height)
		if h.multiScan {
			across, down := h.blocks(c.sampling)
			total += chunkBytes * int64(ceilDiv(down, max(chunkBytes/(across*blockBytes), 1)))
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
	spans := []span{{0, len(data)}}
	if err := j.read(ctx, data, spans, nil); err != nil {
		return nil, err
	}
	img := &raster.Image{Model: modelOf(j.c.space)}
	if n := img.Model.Channels(); n != int(j.c.components) || n != len(h.sampling) {
		return nil, raster.UnsupportedError("an unknown colour space")
	}
	l := h.layout(need, img.Model)
	cLayout := &C.turbo_layout{
		width: C.int(h.Width), height: C.int(h.Height), first_band: C.int(l.firstBand), end_band: C.int(l.endBand),
		check_rest: C.bool(!bytes.HasSuffix(data, []byte{0xff, markerEOI})),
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
			j.lendCoefficients(&cLayout.components[i], across, down, scratch)
		}
	}
	if h.progressive {
		spans = l.neededSpans(data, need.Quality)
	}
	return img, j.read(ctx, data, spans, cLayout)
}

func (j *job) lendCoefficients(array *C.struct_jvirt_barray_control, across, down int, arena *raster.Arena) {
	rows := make([]C.JBLOCKROW, down)
	var chunk []byte
	for y := range rows {
		if len(chunk) < across*blockBytes {
			chunk = arena.Bytes(max(chunkBytes, across*blockBytes))
			j.pins.Pin(&chunk[0])
		}
		rows[y], chunk = C.JBLOCKROW(unsafe.Pointer(&chunk[0])), chunk[across*blockBytes:]
	}
	j.pins.Pin(&rows[0])
	array.rows, array.blocks_across, array.blocks_down = &rows[0], C.JDIMENSION(across), C.JDIMENSION(down)
}

// read only parses the header if layout is nil.
func (j *job) read(ctx context.Context, data []byte, spans []span, layout *C.turbo_layout) error {
	cSpans := make([]C.turbo_span, len(spans))
	for i, s := range spans {
		cSpans[i] = C.turbo_span{start: C.size_t(s.start), end: C.size_t(s.end)}
	}
	j.pins.Pin(&data[0])
	j.pins.Pin(&cSpans[0])
	file := C.turbo_file{data: (*C.uint8_t)(&data[0]), spans: &cSpans[0], span_count: C.int(len(spans))}
	return j.run(ctx, func(c *C.turbo_job) C.turbo_status { return C.turbo_decode(c, file, layout) })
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
