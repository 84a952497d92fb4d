package imageops

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
)

// The quality of a lossy version that names none. AVIF's scale runs lower than the others.
const (
	DefaultQuality     = 80
	DefaultAVIFQuality = 50
)

// maxAncestors stops a chain of From that leads back to itself.
const maxAncestors = 32

// Version is the recipe for one output. Zero fields mean the defaults.
type Version struct {
	// From makes this version from another's result: that one's geometry, background, blur, greyness and
	// watermark apply first. The original is still resized and compressed only once.
	From *Version

	Crop       Crop
	Resize     Resize
	Gravity    Gravity
	Focus      Focus // Overrides Gravity.
	Background Background

	Grayscale bool
	Blur      float64 // The Gaussian's sigma, in the version's pixels.
	Sharpen   float64 // The same, of an unsharp mask.
	Watermark Watermark

	Format        Format // Unset: the original's own web format, else JPEG.
	Quality       int    // From 1 to 100, for lossy formats.
	Progressive   bool   // For JPEG.
	Chroma        Chroma // For JPEG.
	Lossless      bool   // For WebP.
	Still         bool   // Take the first frame of an animation.
	KeepCopyright bool   // Keep the author and the copyright notice.
	MaxBytes      int

	// Placeholder asks for [Output.ThumbHash] and [Output.DominantColor]. It does not change the file.
	Placeholder bool
}

// ParseVersion makes a Version with default options from a resize such as "fill:600x400" or "100x100>".
func ParseVersion(resize string) (Version, error) {
	var v Version
	err := v.Set("resize", resize)
	return v, err
}

// Set sets an option by its name in the job file. On error the Version is unchanged.
func (v *Version) Set(option, value string) error {
	for _, o := range options() {
		if !strings.EqualFold(strings.TrimSpace(option), o.Name) {
			continue
		}
		changed := *v
		if err := o.set(&changed, strings.TrimSpace(value)); err != nil {
			return err
		}
		*v = changed
		return nil
	}
	return fmt.Errorf("a version has no option %q: use %s", option, strings.Join(OptionNames(), ", "))
}

// Fingerprint is a canonical text of the recipe. It omits defaults, so it stays the same
// when a later release adds options.
func (v Version) Fingerprint() string {
	var parts []string
	for _, o := range options() {
		if text := o.text(&v); text != "" {
			parts = append(parts, o.Name+"="+text)
		}
	}
	if picture := v.Watermark.picture; picture != nil {
		parts = append(parts, "watermark.image="+picture.digest)
	}
	if v.From != nil {
		parts = append(parts, "from=("+v.From.Fingerprint()+")")
	}
	return strings.Join(parts, ",")
}

// Validate checks that the options go together, and that fields which were assigned directly are in range.
// It runs for every image, so it allocates nothing.
func (v Version) Validate() error {
	for step, ancestors := &v, 0; step != nil; step, ancestors = step.From, ancestors+1 {
		if err := step.Resize.validate(); err != nil {
			return err
		}
		switch option := step.outOfRange(); {
		case option != "":
			return fmt.Errorf("the version's %s is out of range", option)
		case ancestors > maxAncestors:
			return fmt.Errorf("from leads through more than %d versions, or in a circle", maxAncestors)
		case step.Watermark.picture == nil && step.Watermark != Watermark{}:
			return errors.New("the watermark has no picture: give watermark.image")
		case step.Lossless && (step.Format == JPEG || step.Format == AVIF):
			return fmt.Errorf("%s cannot be written lossless: use format webp or png", step.Format.title())
		}
	}
	return nil
}

// outOfRange names an option whose field holds what Set would not give it.
func (v *Version) outOfRange() string {
	within := func(n, most float64) bool { return n >= 0 && n <= most }
	switch w := &v.Watermark; {
	case !v.Gravity.isDirection() && v.Gravity != Smart:
		return "gravity"
	case v.Format != "" && !v.Format.writable():
		return "format"
	case v.Quality < 0 || v.Quality > 100:
		return "quality"
	case v.Chroma != Chroma420 && v.Chroma != Chroma422 && v.Chroma != Chroma444:
		return "chroma"
	case v.MaxBytes < 0:
		return "max_bytes"
	case !within(math.Abs(v.Focus.X.Value+v.Focus.Y.Value), 2*maxLength):
		return "focus"
	case !within(v.Blur, maxSigma) || !within(v.Sharpen, maxSigma):
		return "blur or sharpen"
	case !w.Position.isDirection() && w.Position != Middle, !within(w.Scale, 1), !within(w.Opacity, 1), !within(w.Margin.Value, maxLength):
		return "watermark"
	}
	return ""
}

func (v Version) quality() int { return cmp.Or(v.Quality, v.Format.defaultQuality()) }
