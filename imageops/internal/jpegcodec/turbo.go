//go:build cgo

package jpegcodec

/*
#cgo CFLAGS: -O2
#cgo LDFLAGS: -ljpeg
#cgo darwin,arm64 CFLAGS: -I/opt/homebrew/opt/jpeg-turbo/include
#cgo darwin,arm64 LDFLAGS: -L/opt/homebrew/opt/jpeg-turbo/lib
#cgo darwin,amd64 CFLAGS: -I/usr/local/opt/jpeg-turbo/include
#cgo darwin,amd64 LDFLAGS: -L/usr/local/opt/jpeg-turbo/lib
#include "turbo.h"
*/
import "C"

import (
	"context"
	"errors"
	"image"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Library names the JPEG library in use, and reports whether it is the fast one.
func Library() (name string, fast bool) {
	return "libjpeg-turbo " + C.GoString(C.turbo_version()), true
}

// reduction is the largest of 1, 2, 4 and 8 that does not exceed shrink.
func reduction(shrink float64) int {
	n := 8
	for n > 1 && float64(n) > shrink {
		n /= 2
	}
	return n
}

// Memory bounds what Decode allocates, in Go and in C.
func (h *Header) Memory(need raster.Request) int64 {
	const tables, bytesPerCoefficient = 256 << 10, 2
	n, most, total := reduction(need.Shrink), h.densest(), int64(tables)
	for _, s := range h.sampling {
		// The library reduces subsampled components less, though never to more samples than the others have.
		width := min(ceilDiv(h.Width, n), ceilDiv(h.Width*s.h, most.h))
		height := min(ceilDiv(h.Height, n), ceilDiv(h.Height*s.v, most.v))
		total += raster.PlaneMemory(width, height)
	}
	if h.multiScan {
		total += bytesPerCoefficient * h.samples()
	}
	return total
}

// Decode gives the stored planes, reduced by a factor of at most need.Shrink.
func (h *Header) Decode(ctx context.Context, data []byte, need raster.Request, arena *raster.Arena) (*raster.Image, error) {
	data = withoutZeroTail(data)
	j := job{c: new(C.turbo_job)}
	defer j.pins.Unpin()
	decode := func(c *C.turbo_job) C.turbo_status {
		return C.turbo_decode(c, (*C.uint8_t)(&data[0]), C.size_t(len(data)), C.int(reduction(need.Shrink)))
	}
	if err := j.run(ctx, decode); err != nil {
		return nil, err
	}
	img := &raster.Image{Model: modelOf(j.c.space)}
	if img.Model.Channels() != int(j.c.components) {
		return nil, raster.UnsupportedError("an unknown colour space")
	}
	for i, p := range j.c.planes[:j.c.components] {
		extent := raster.Box{W: float64(p.width) * float64(p.sample_width), H: float64(p.height) * float64(p.sample_height)}
		plane := arena.Plane(int(p.width), int(p.height), extent)
		plane.Averaged = p.reduced != 0
		j.attach(i, plane)
		img.Planes = append(img.Planes, plane)
	}
	return img, j.run(ctx, decode)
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

// EncodePlanes writes a Gray image, or a YCbCr one whose chroma has a sample for each whole or partial cell of options.Chroma.
func EncodePlanes(ctx context.Context, img *raster.Image, options Options, arena *raster.Arena) ([]byte, error) {
	if img.Model == raster.Gray {
		return encode(ctx, C.JCS_GRAYSCALE, 1, img.Planes, options, arena)
	}
	return encode(ctx, C.JCS_YCbCr, 3, img.Planes, options, arena)
}

// EncodeRGBA writes an opaque picture.
func EncodeRGBA(ctx context.Context, img *image.RGBA, options Options, arena *raster.Arena) ([]byte, error) {
	pixels := raster.Plane{Pix: img.Pix, W: img.Rect.Dx(), H: img.Rect.Dy(), Stride: img.Stride}
	return encode(ctx, C.JCS_EXT_RGBX, 4, []raster.Plane{pixels}, options, arena)
}

func encode(ctx context.Context, space C.J_COLOR_SPACE, components C.int, planes []raster.Plane, options Options, arena *raster.Arena) ([]byte, error) {
	j := job{c: &C.turbo_job{space: space, components: components}}
	defer j.pins.Unpin()
	for i, plane := range planes {
		j.attach(i, plane)
	}
	// Four bits a pixel hold nearly any photograph.
	file := arena.Bytes(planes[0].W*planes[0].H/2 + 1024)
	size := C.ulong(len(file))
	cellW, cellH := options.Chroma.Cell()
	settings := C.turbo_settings{quality: C.int(options.Quality), progressive: C.bool(options.Progressive), cell_width: C.int(cellW), cell_height: C.int(cellH)}
	var grown *C.uint8_t
	err := j.run(ctx, func(c *C.turbo_job) C.turbo_status {
		return C.turbo_encode(c, settings, (*C.uint8_t)(&file[0]), &size, &grown) //nolint:gocritic // It misreads cgo's expansion.
	})
	if grown != nil {
		defer C.free(unsafe.Pointer(grown))
		file = unsafe.Slice((*byte)(grown), size)
	}
	if err != nil {
		return nil, err
	}
	return options.withSegments(file[:size]), nil
}

// job is the state shared with C, and the pins on the Go memory that it points to.
type job struct {
	c    *C.turbo_job
	pins runtime.Pinner
}

func (j *job) attach(i int, plane raster.Plane) {
	j.pins.Pin(&plane.Pix[0])
	p := &j.c.planes[i]
	p.pix, p.width, p.height, p.stride = (*C.uint8_t)(&plane.Pix[0]), C.int(plane.W), C.int(plane.H), C.int(plane.Stride)
}

// run makes one call into C, which it interrupts when ctx ends.
func (j *job) run(ctx context.Context, call func(*C.turbo_job) C.turbo_status) error {
	stop := context.AfterFunc(ctx, func() { atomic.StoreInt32((*int32)(&j.c.cancelled), 1) })
	defer stop()
	status := call(j.c)
	if err := ctx.Err(); err != nil {
		return err
	}
	switch message := C.GoString(&j.c.message[0]); status {
	case C.TURBO_OK:
		return nil
	case C.TURBO_CUT_SHORT:
		return raster.ErrCutShort
	case C.TURBO_UNSUPPORTED:
		return raster.UnsupportedError("a side of more than 65500 pixels")
	case C.TURBO_NO_MEMORY:
		return raster.ErrNoMemory
	default:
		return errors.New(message)
	}
}
