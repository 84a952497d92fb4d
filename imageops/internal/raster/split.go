package raster

import (
	"context"
	"image"
	"image/draw"

	"github.com/reprint/reprint/imageops/internal/scanline"
)

// Split copies a picture from one of Go's decoders into planes: Gray, CMYK, RGB, or RGBA where it has transparency.
func Split(ctx context.Context, src image.Image, arena *Arena) (*Image, error) {
	bounds := src.Bounds()
	w, h := bounds.Dx(), bounds.Dy()
	if gray, ok := src.(*image.Gray); ok {
		img := arena.Image(Gray, w, h)
		img.Planes[0].Load(gray.Pix, gray.Stride)
		return img, nil
	}
	model, row := RGBA, &image.RGBA{Pix: arena.Bytes(4 * w), Stride: 4 * w, Rect: image.Rect(0, 0, w, 1)}
	inks, isCMYK := src.(*image.CMYK)
	if isCMYK {
		model = CMYK
	}
	img := arena.Image(model, w, h)
	var rows [][]byte
	for y := range h {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if isCMYK {
			Invert(row.Pix, inks.Pix[y*inks.Stride:])
		} else {
			draw.Draw(row, row.Rect, src, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		}
		rows = img.Rows(rows, y)
		scanline.Deinterleave(rows, row.Pix)
	}
	return img.WithoutIdleAlpha(), nil
}

// Invert sets dst to 255 less src.
func Invert(dst, src []byte) { scanline.Mix(dst, src, src, src, scanline.NewWeights(-1, 0, 0, 255)) }
