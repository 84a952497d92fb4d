package imageops

import (
	"fmt"
	"strconv"
	"strings"
)

// Option describes a setting that [Version.Set] accepts. Names in a group are dotted, as in watermark.scale.
type Option struct {
	Name        string
	Description string // One line.
}

// Options lists the options of a version.
func Options() []Option {
	var all []Option
	for _, o := range options() {
		all = append(all, o.Option)
	}
	return all
}

// OptionNames lists the names of the [Options].
func OptionNames() []string {
	var names []string
	for _, o := range options() {
		names = append(names, o.Name)
	}
	return names
}

// option ties an Option to a field of Version.
type option struct {
	Option
	set  func(v *Version, value string) error
	text func(v *Version) string // Canonical, and empty for the default.
}

// options is in the order of a fingerprint, so existing entries keep their order.
func options() []option {
	return []option{{
		Option{"resize", "The size: fit, limit, fill, thumbnail or pad and a box, as in fill:600x400, or ImageMagick geometry such as 100x100>."},
		func(v *Version, s string) (err error) { v.Resize, err = parseResize(s); return err },
		func(v *Version) string { return unless(v.Resize.Mode == "", v.Resize.String()) },
	}, {
		Option{"gravity", "The part that fill keeps, or the side at which pad puts the picture: centre, a point of the compass, or smart."},
		func(v *Version, s string) (err error) { v.Gravity, err = parseGravity(s); return err },
		func(v *Version) string { return string(v.Gravity) },
	}, {
		Option{"format", "jpeg, png, gif, webp or avif. By default, the format that the version's key names."},
		func(v *Version, s string) (err error) { v.Format, err = parseFormat(s); return err },
		func(v *Version) string { return string(v.Format) },
	}, {
		Option{"quality", "From 1 to 100, for JPEG, WebP and AVIF. The default is 80, or 50 for AVIF."},
		func(v *Version, s string) (err error) { v.Quality, err = parseQuality(s); return err },
		func(v *Version) string {
			return unless(v.quality() == v.Format.defaultQuality(), strconv.Itoa(v.Quality))
		},
	}, {
		Option{"background", "The colour behind padding and transparency. By default white in JPEG, and transparent in other formats."},
		func(v *Version, s string) (err error) { v.Background, err = parseBackground(s); return err },
		func(v *Version) string { return v.Background.String() },
	}, {
		Option{"progressive", "true writes a progressive JPEG."},
		func(v *Version, s string) (err error) { v.Progressive, err = parseProgressive(s); return err },
		func(v *Version) string { return unless(!v.Progressive, "true") },
	}, {
		Option{"chroma", "How finely a JPEG stores colour: 4:2:0 (the default), 4:2:2 or 4:4:4."},
		func(v *Version, s string) (err error) { v.Chroma, err = parseChroma(s); return err },
		func(v *Version) string { return string(v.Chroma) },
	}, {
		Option{"lossless", "true writes WebP without loss, and PNG without a palette."},
		func(v *Version, s string) (err error) { v.Lossless, err = parseSwitch("lossless", s); return err },
		func(v *Version) string { return unless(!v.Lossless, "true") },
	}, {
		Option{"animated", "false takes the first frame of an animation. By default GIF and WebP versions stay animated."},
		func(v *Version, s string) error { on, err := parseSwitch("animated", s); v.Still = !on; return err },
		func(v *Version) string { return unless(!v.Still, "false") },
	}, {
		Option{"max_bytes", "The most that the file may weigh, as in 200kB. Quality, or the number of colours, is lowered to fit."},
		func(v *Version, s string) (err error) { v.MaxBytes, err = parseMaxBytes(s); return err },
		func(v *Version) string { return unless(v.MaxBytes == 0, strconv.Itoa(v.MaxBytes)) },
	}, {
		Option{"metadata", "none (the default), or copyright to keep the author and the copyright notice."},
		func(v *Version, s string) (err error) { v.KeepCopyright, err = parseMetadata(s); return err },
		func(v *Version) string { return unless(!v.KeepCopyright, "copyright") },
	}, {
		Option{"crop", "A box to cut out before resizing: x,y,width,height in pixels, percentages or fractions, or WxH+X+Y."},
		func(v *Version, s string) (err error) { v.Crop, err = parseCrop(s); return err },
		func(v *Version) string { return v.Crop.String() },
	}, {
		Option{"focus", "The point that fill keeps nearest the middle: x,y as fractions, percentages or pixels, as in 30%,60% or 120px,80px."},
		func(v *Version, s string) (err error) { v.Focus, err = parseFocus(s); return err },
		func(v *Version) string { return v.Focus.String() },
	}, {
		Option{"grayscale", "true removes the colour."},
		func(v *Version, s string) (err error) { v.Grayscale, err = parseSwitch("grayscale", s); return err },
		func(v *Version) string { return unless(!v.Grayscale, "true") },
	}, {
		Option{"blur", "A Gaussian blur, given as its sigma in the version's pixels, up to 100."},
		func(v *Version, s string) (err error) { v.Blur, err = parseSigma("blur", s, defaultBlur); return err },
		func(v *Version) string { return unless(v.Blur == 0, decimal(v.Blur)) },
	}, {
		Option{"sharpen", "true, or the sigma of an unsharp mask in the version's pixels, such as 0.5."},
		func(v *Version, s string) (err error) {
			v.Sharpen, err = parseSigma("sharpen", s, defaultSharpen)
			return err
		},
		func(v *Version) string { return unless(v.Sharpen == 0, decimal(v.Sharpen)) },
	}, {
		Option{"watermark.position", "Where the watermark goes: centre or a point of the compass. The default is southeast."},
		func(v *Version, s string) (err error) { v.Watermark.Position, err = parsePosition(s); return err },
		func(v *Version) string { return string(v.Watermark.Position) },
	}, {
		Option{"watermark.margin", "The watermark's distance from the edges, in pixels or as a percentage of the version's shorter side."},
		func(v *Version, s string) (err error) { v.Watermark.Margin, err = parseMargin(s); return err },
		func(v *Version) string { return unless(v.Watermark.Margin.Value == 0, v.Watermark.Margin.String()) },
	}, {
		Option{"watermark.scale", "The watermark's width as a share of the version's, as in 0.2 or 20%. By default it keeps its own size."},
		func(v *Version, s string) (err error) {
			v.Watermark.Scale, err = parseShare("watermark.scale", s)
			return err
		},
		func(v *Version) string { return unless(v.Watermark.Scale == 0, decimal(v.Watermark.Scale)) },
	}, {
		Option{"watermark.opacity", "How solid the watermark is, as in 0.5 or 50%. The default is 1."},
		func(v *Version, s string) (err error) {
			v.Watermark.Opacity, err = parseShare("watermark.opacity", s)
			return err
		},
		func(v *Version) string { return unless(v.Watermark.opacity() == 1, decimal(v.Watermark.Opacity)) },
	}}
}

func unless(isDefault bool, text string) string {
	if isDefault {
		return ""
	}
	return text
}

func decimal(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func parseQuality(text string) (int, error) {
	quality, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(text, "%")))
	if err != nil || quality < 1 || quality > 100 {
		return 0, fmt.Errorf("quality %q must be a whole number from 1 to 100", text)
	}
	return quality, nil
}

func parseSwitch(option, text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s %q must be true or false", option, text)
}
