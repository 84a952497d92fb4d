//go:build cgo

package jpegcodec

// #include "turbo.h"
import "C"

import (
	"context"
	"image"
	"unsafe"

	"github.com/reprint/reprint/imageops/internal/raster"
)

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
	j := newJob()
	j.c.space, j.c.components = space, components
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
