package imageops

import (
	"context"
	"image"

	"github.com/reprint/reprint/imageops/internal/jpegcodec"
	"github.com/reprint/reprint/imageops/internal/raster"
)

func encodePlanes(ctx context.Context, picture *raster.Image, t target, arena *raster.Arena) ([]byte, error) {
	return jpegcodec.EncodePlanes(ctx, picture, t.jpegOptions(), arena)
}

func (p *Processor) encode(ctx context.Context, pixels *image.RGBA, t target, arena *raster.Arena) ([]byte, error) {
	if t.Format == PNG {
		return p.png.Encode(ctx, pixels)
	}
	return jpegcodec.EncodeRGBA(ctx, pixels, t.jpegOptions(), arena)
}
