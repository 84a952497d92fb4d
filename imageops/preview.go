package imageops

import (
	"context"
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// preview gives all of a source, upright and in sRGB, with at most that many pixels a side.
func (p *Processor) preview(ctx context.Context, src source, side int, arena *raster.Arena) (*raster.Image, error) {
	size := Resize{Mode: Limit, Width: side, Height: side}.size(image.Pt(max(round(src.bounds.W), 1), max(round(src.bounds.H), 1)))
	img := arena.Image(src.Model, size.X, size.Y)
	for c := range img.Planes {
		img.Planes[c].Extent = src.bounds
		if err := p.resampler.Resize(ctx, img.Planes[c], src.Planes[c], src.orientation); err != nil {
			return nil, err
		}
	}
	return src.colours.ToRGB(ctx, img, arena)
}
