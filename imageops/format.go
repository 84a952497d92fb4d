package imageops

import (
	"slices"
	"strings"
)

// Format names an image format. The empty Format is unset.
type Format string

// The formats that can be read and written.
const (
	JPEG Format = "jpeg"
	PNG  Format = "png"
)

// spelling is how a writable format is named outside the program.
type spelling struct {
	format     Format
	extensions []string // The first is the usual one.
}

func spellings() []spelling {
	return []spelling{
		{JPEG, []string{"jpg", "jpeg", "jpe", "jfif", "jif", "jfi", "pjpeg", "pjpg", "pjp"}},
		{PNG, []string{"png"}},
	}
}

// ContentType is the format's media type.
func (f Format) ContentType() string { return "image/" + string(f) }

// Ext is the format's usual file extension, with the dot.
func (f Format) Ext() string {
	for _, s := range spellings() {
		if s.format == f {
			return "." + s.extensions[0]
		}
	}
	return "." + string(f)
}

// FormatOfExt finds the writable format that a file extension names, in any letter case,
// with or without the dot.
func FormatOfExt(ext string) (Format, bool) {
	ext = strings.ToLower(strings.TrimPrefix(ext, "."))
	for _, s := range spellings() {
		if slices.Contains(s.extensions, ext) {
			return s.format, true
		}
	}
	return "", false
}

func writableFormats() []string {
	var names []string
	for _, s := range spellings() {
		names = append(names, string(s.format))
	}
	return names
}

// web is the format that versions of such an original get by default.
func (f Format) web() Format {
	if _, writable := FormatOfExt(string(f)); writable {
		return f
	}
	return JPEG
}
