package imageops

import (
	"cmp"
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// target is a version worked out for one original. Its Format is set.
type target struct {
	Version
	layout
	marks []mark
}

func (i Info) plan(versions []Version) ([]target, error) {
	targets := make([]target, len(versions))
	for n, v := range versions {
		if err := v.Validate(); err != nil {
			return nil, err
		}
		v.Format = cmp.Or(v.Format, i.Format.web())
		targets[n] = v.target(image.Pt(i.Width, i.Height), stayCentred)
		w, h := targets[n].canvas.X, targets[n].canvas.Y
		if max(w, h) > v.Format.maxSide() || int64(w)*int64(h) > max(maxOutputPixels, int64(i.Width)*int64(i.Height)) {
			return nil, errorf(TooLarge, "the image is %dx%d, so %s would be %dx%d, which is too large: bound both sides, or use limit",
				i.Width, i.Height, v.Resize, w, h)
		}
	}
	return targets, nil
}

// staysPlanar reports whether planes of the model can go to the encoder with no step through RGB.
func (t target) staysPlanar(model raster.Model) bool {
	return t.Format == JPEG && !t.padded() && (model == raster.YCbCr || model == raster.Gray)
}
