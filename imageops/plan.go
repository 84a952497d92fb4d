package imageops

import (
	"cmp"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// target is a version worked out for one original. Its Format is set.
type target struct {
	Version
	layout
	marks []mark

	recipe   *Version // As it was given.
	original *Info
	frames   int
}

func (i *Info) plan(versions []Version) ([]target, error) {
	targets := make([]target, len(versions))
	for n := range versions {
		if err := versions[n].Validate(); err != nil {
			return nil, err
		}
		t := i.target(&versions[n], stayCentred)
		if t.missed {
			return nil, errorf(BadCrop, "the image is %dx%d, and a version's crop lies outside it: give the box on the picture as it is displayed", i.Width, i.Height)
		}
		if err := i.limits.checkTarget(*i, t); err != nil {
			return nil, err
		}
		targets[n] = t
	}
	return targets, nil
}

func (i *Info) target(v *Version, findSubject subjectFinder) target {
	t := v.target(i.size(), findSubject)
	t.Format, t.recipe, t.original, t.frames = cmp.Or(v.Format, i.Format.web()), v, i, 1
	if !v.Still && (t.Format == GIF || t.Format == WebP) {
		t.frames = i.Frames
	}
	return t
}

func (t target) animated() bool { return t.frames > 1 }

// staysPlanar reports whether planes of the model can go to the encoder with no step through RGB.
func (t target) staysPlanar(model raster.Model) bool {
	return t.Format == JPEG && !t.padded() && (model == raster.YCbCr || model == raster.Gray)
}
