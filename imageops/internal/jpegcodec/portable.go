//go:build !cgo

package jpegcodec

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"io"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Library names the JPEG library in use, and reports whether it is the fast one.
func Library() (name string, fast bool) { return "Go image/jpeg", false }

// Memory bounds what Decode allocates.
func (h *Header) Memory(raster.Request) int64 {
	const bytesPerCoefficient, bytesPerConvertedPixel = 4, 4
	var samples int64
	for _, s := range h.sampling {
		across, down := h.blocks(s)
		samples += coefficients * int64(across) * int64(down)
	}
	total := 2*samples + (3+bytesPerConvertedPixel)*raster.PlaneMemory(h.Width, h.Height)
	if h.progressive {
		total += bytesPerCoefficient * samples
	}
	return total
}

// Decode gives the picture at full size, since image/jpeg cannot reduce it.
func (h *Header) Decode(ctx context.Context, data []byte, _ raster.Request, arena *raster.Arena) (*raster.Image, error) {
	var file io.Reader = bytes.NewReader(withoutZeroTail(data))
	if !h.multiScan {
		// A missing end marker is harmless where the only scan is whole.
		file = io.MultiReader(file, bytes.NewReader([]byte{0xff, markerEOI}))
	}
	img, err := jpeg.Decode(raster.Interruptible(ctx, file))
	if feature, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return nil, raster.UnsupportedError("a feature that needs a build with cgo (" + string(feature) + ")")
	}
	if err != nil {
		return nil, err
	}
	return raster.Split(ctx, img, arena)
}

// EncodePlanes writes a Gray image, or a YCbCr one whose chroma is halved both ways, rounding up.
func EncodePlanes(ctx context.Context, img *raster.Image, options Options, _ *raster.Arena) ([]byte, error) {
	y := img.Planes[0]
	bounds := image.Rect(0, 0, y.W, y.H)
	if img.Model == raster.Gray {
		return encode(ctx, &image.Gray{Pix: y.Pix, Stride: y.Stride, Rect: bounds}, options)
	}
	cb, cr := img.Planes[1], img.Planes[2]
	return encode(ctx, &image.YCbCr{
		Y: y.Pix, Cb: cb.Pix, Cr: cr.Pix, YStride: y.Stride, CStride: cb.Stride,
		SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: bounds,
	}, options)
}

// EncodeRGBA writes an opaque picture with 4:2:0 chroma.
func EncodeRGBA(ctx context.Context, img *image.RGBA, options Options, _ *raster.Arena) ([]byte, error) {
	return encode(ctx, img, options)
}

func encode(ctx context.Context, img image.Image, options Options) ([]byte, error) {
	if options.Progressive || options.Chroma != Chroma420 {
		return nil, errors.New("without cgo, only baseline 4:2:0 JPEG can be written")
	}
	var file bytes.Buffer
	err := jpeg.Encode(raster.InterruptibleWriter(ctx, &file), img, &jpeg.Options{Quality: options.Quality})
	if err != nil {
		return nil, err
	}
	return options.withSegments(file.Bytes()), nil
}
