package imageops

import (
	"context"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// toSRGB leaves a picture Gray, RGB or RGBA, or YCbCr where the target stays planar.
func toSRGB(colours colour.Transform) step {
	return func(ctx context.Context, picture *raster.Image, t target, arena *raster.Arena) (*raster.Image, error) {
		if t.staysPlanar(picture.Model) {
			return colours.ToJPEG(ctx, picture, arena)
		}
		return colours.ToRGB(ctx, picture, arena)
	}
}
