package imageops

import "cmp"

// The defaults of Limits.
const (
	DefaultMaxPixels = 256_000_000
	DefaultMaxScans  = 100 // Encoders write about ten.
	DefaultMaxFrames = 1000
)

// maxOriginalSide keeps a thin picture from costing far more than its pixels suggest.
const maxOriginalSide = 1_000_000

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
	switch {
	case int64(i.Width)*int64(i.Height) > l.MaxPixels:
		return errorf(TooLarge, "the image is %dx%d, over the limit of %g megapixels", i.Width, i.Height, float64(l.MaxPixels)/1e6)
	case max(i.Width, i.Height) > maxOriginalSide:
		return errorf(TooLarge, "the image is %dx%d, over the limit of %d pixels a side", i.Width, i.Height, maxOriginalSide)
	case i.scans > l.MaxScans:
		return errorf(TooLarge, "the image has %d scans, over the limit of %d", i.scans, l.MaxScans)
	}
	return nil
}
