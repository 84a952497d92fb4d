package webpcodec

import (
	"bytes"
	"context"
	"image"
	"image/draw"

	builtin "github.com/gen2brain/webp"
	"golang.org/x/image/webp"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
)

func decodeInGo(ctx context.Context, b bitstream, arena *raster.Arena) (*raster.Image, error) {
	decoded, err := webp.Decode(raster.Interruptible(ctx, bytes.NewReader(b.file(nil))))
	if err != nil {
		return nil, err
	}
	switch src := decoded.(type) {
	case *image.YCbCr:
		return copyLossy(src, arena), nil
	case *image.NYCbCrA:
		alpha := arena.Image(raster.Gray, b.size.X, b.size.Y).Planes[0]
		alpha.Load(src.A, src.AStride)
		return colour.Expand(copyLossy(&src.YCbCr, arena), arena).WithAlpha(alpha), nil
	}
	return raster.Split(ctx, decoded, arena)
}

func copyLossy(src *image.YCbCr, arena *raster.Arena) *raster.Image {
	img := newLossy(src.Rect.Size(), arena)
	img.Planes[0].Load(src.Y, src.YStride)
	img.Planes[1].Load(src.Cb, src.CStride)
	img.Planes[2].Load(src.Cr, src.CStride)
	return img
}

func encodeInGo(ctx context.Context, pixels *image.NRGBA, options Options) ([]byte, error) {
	if pixels.Stride != 4*pixels.Rect.Dx() || len(pixels.Pix) != pixels.Stride*pixels.Rect.Dy() {
		// The module ignores the stride.
		packed := image.NewNRGBA(image.Rectangle{Max: pixels.Rect.Size()})
		draw.Draw(packed, packed.Rect, pixels, pixels.Rect.Min, draw.Src)
		pixels = packed
	}
	var file bytes.Buffer
	err := builtin.Encode(raster.InterruptibleWriter(ctx, &file), pixels,
		builtin.Options{Quality: options.effortOrQuality(), Lossless: options.Lossless, Method: method})
	return file.Bytes(), err
}
