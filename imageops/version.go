package imageops

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// DefaultQuality is the quality of a lossy version that names none.
const DefaultQuality = 80

// Version is the recipe for one output. Zero fields mean the defaults.
type Version struct {
	Resize     Resize
	Gravity    Gravity
	Format     Format // Unset: the original's own web format, else JPEG.
	Quality    int    // From 1 to 100, for lossy formats.
	Background Background

	Progressive bool   // For JPEG.
	Chroma      Chroma // For JPEG.
}

// option ties a name in the job file to a field of Version.
type option struct {
	name string
	set  func(v *Version, value string) error
	text func(v Version) string // Canonical, and empty for the default.
}

// options is in the order of a fingerprint, so existing entries keep their order.
func options() []option {
	return []option{
		{
			"resize",
			func(v *Version, s string) (err error) { v.Resize, err = parseResize(s); return err },
			func(v Version) string { return unless(v.Resize.Mode == "", v.Resize.String()) },
		},
		{
			"gravity",
			func(v *Version, s string) (err error) { v.Gravity, err = parseGravity(s); return err },
			func(v Version) string { return string(v.Gravity) },
		},
		{
			"format",
			func(v *Version, s string) (err error) { v.Format, err = parseFormat(s); return err },
			func(v Version) string { return string(v.Format) },
		},
		{
			"quality",
			func(v *Version, s string) (err error) { v.Quality, err = parseQuality(s); return err },
			func(v Version) string { return unless(v.quality() == DefaultQuality, strconv.Itoa(v.Quality)) },
		},
		{
			"background",
			func(v *Version, s string) (err error) { v.Background, err = parseBackground(s); return err },
			func(v Version) string { return v.Background.String() },
		},
		{
			"progressive",
			func(v *Version, s string) (err error) { v.Progressive, err = parseProgressive(s); return err },
			func(v Version) string { return unless(!v.Progressive, "true") },
		},
		{
			"chroma",
			func(v *Version, s string) (err error) { v.Chroma, err = parseChroma(s); return err },
			func(v Version) string { return string(v.Chroma) },
		},
	}
}

func unless(isDefault bool, text string) string {
	if isDefault {
		return ""
	}
	return text
}

// ParseVersion makes a Version with default options from a resize such as "fill:600x400".
func ParseVersion(resize string) (Version, error) {
	var v Version
	err := v.Set("resize", resize)
	return v, err
}

// OptionNames lists the options that Set accepts.
func OptionNames() []string {
	var names []string
	for _, o := range options() {
		names = append(names, o.name)
	}
	return names
}

// Set sets an option by its name in the job file. On error the Version is unchanged.
func (v *Version) Set(option, value string) error {
	for _, o := range options() {
		if !strings.EqualFold(strings.TrimSpace(option), o.name) {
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
		if text := o.text(v); text != "" {
			parts = append(parts, o.name+"="+text)
		}
	}
	return strings.Join(parts, ",")
}

func (v Version) quality() int { return cmp.Or(v.Quality, DefaultQuality) }

func parseFormat(text string) (Format, error) {
	if format, ok := FormatOfExt(text); ok {
		return format, nil
	}
	return "", fmt.Errorf("format %q cannot be written: use one of %s", text, strings.Join(writableFormats(), ", "))
}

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

// validate holds a Version that was built by hand to what Set accepts.
func (v Version) validate() error {
	for _, o := range options() {
		if text := o.text(v); text != "" {
			if err := o.set(new(Version), text); err != nil {
				return err
			}
		}
	}
	return nil
}
