package imageops

import "cmp"

// The defaults of Limits.
const (
	DefaultMaxPixels = 256_000_000
	DefaultMaxScans  = 100 // Encoders write about ten.
	DefaultMaxFrames = 5000
)

// maxOriginalSide keeps a thin picture from costing far more than its pixels suggest.
const maxOriginalSide = 1_000_000

// animationAllowance is how many times MaxPixels the frames of an animation may hold together.
const animationAllowance = 8

// Limits bound the originals that are accepted. Zero fields mean the defaults.
type Limits struct {
	MaxPixels int64 // Width times height.
	MaxScans  int   // Of a progressive JPEG; each is a pass over the whole picture.
	MaxFrames int   // Of an animation.
}

func (l Limits) withDefaults() Limits {
	return Limits{
		MaxPixels: cmp.Or(l.MaxPixels, DefaultMaxPixels),
		MaxScans:  cmp.Or(l.MaxScans, DefaultMaxScans),
		MaxFrames: cmp.Or(l.MaxFrames, DefaultMaxFrames),
	}
}

func (l Limits) check(i Info) error {
	width, height := i.orientation.Size(max(i.facts.Width, i.facts.Uncropped.X), max(i.facts.Height, i.facts.Uncropped.Y))
	switch {
	case float64(width)*float64(height) > float64(l.MaxPixels):
		return errorf(TooLarge, "the image is %dx%d, over the limit of %g megapixels", width, height, float64(l.MaxPixels)/1e6)
	case max(width, height) > maxOriginalSide:
		return errorf(TooLarge, "the image is %dx%d, over the limit of %d pixels a side", width, height, maxOriginalSide)
	case i.facts.Scans > l.MaxScans:
		return errorf(TooLarge, "the image has %d scans, over the limit of %d", i.facts.Scans, l.MaxScans)
	case i.Frames > l.MaxFrames:
		return errorf(TooLarge, "the image has %d frames, over the limit of %d", i.Frames, l.MaxFrames)
	}
	return nil
}

// checkTarget bounds the work that one version asks for.
func (l Limits) checkTarget(i Info, t target) error {
	original, version := area(i.size()), area(t.canvas)
	switch allowed := animationAllowance * float64(l.MaxPixels); {
	case max(t.canvas.X, t.canvas.Y) > t.Format.maxSide() || version > max(maxOutputPixels, original):
		return errorf(TooLarge, "the image is %dx%d, so a version would be %dx%d, which is too large for %s: bound both sides, or use limit",
			i.Width, i.Height, t.canvas.X, t.canvas.Y, t.Format.title())
	case t.animated() && float64(t.frames)*float64(max(original, version)) > allowed:
		return errorf(TooLarge, "the animation's %d frames come to over the limit of %g megapixels: set animated to false", t.frames, allowed/1e6)
	}
	return nil
}
