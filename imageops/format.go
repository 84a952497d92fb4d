package imageops

import (
	"fmt"
	"strings"
)

// Format names an image format. The empty Format is unset.
type Format string

// The formats that can be read and written.
const (
	JPEG Format = "jpeg"
	PNG  Format = "png"
	GIF  Format = "gif"
	WebP Format = "webp"
	AVIF Format = "avif"
)

// The formats that can only be read.
const (
	HEIC Format = "heic"
	TIFF Format = "tiff"
	BMP  Format = "bmp"
)

// ContentType is the format's media type.
func (f Format) ContentType() string { return "image/" + string(f) }

// Ext is the format's usual file extension, with the dot.
func (f Format) Ext() string {
	if f == JPEG {
		return ".jpg"
	}
	return "." + string(f)
}

// FormatOfExt finds the writable format that a file extension names, in any letter case,
// with or without the dot.
func FormatOfExt(ext string) (Format, bool) {
	switch f := Format(strings.ToLower(strings.TrimPrefix(ext, "."))); f {
	case "jpg", "jpe", "jfif", "jif", "jfi", "pjpeg", "pjpg", "pjp":
		return JPEG, true
	default:
		if f.writable() {
			return f, true
		}
		return "", false
	}
}

func (f Format) writable() bool { return f == JPEG || f == PNG || f == GIF || f == WebP || f == AVIF }

func parseFormat(text string) (Format, error) {
	if format, ok := FormatOfExt(text); ok {
		return format, nil
	}
	return "", fmt.Errorf("format %q cannot be written: use one of jpeg, png, gif, webp, avif", text)
}

// web is the format that versions of such an original get by default.
func (f Format) web() Format {
	if f.writable() {
		return f
	}
	return JPEG
}

// title is the format's name in a sentence.
func (f Format) title() string {
	if f == WebP {
		return "WebP"
	}
	return strings.ToUpper(string(f))
}

func (f Format) defaultQuality() int {
	if f == AVIF {
		return DefaultAVIFQuality
	}
	return DefaultQuality
}

// maxSide is the most pixels a side that can be written.
func (f Format) maxSide() int {
	if f == WebP || f == AVIF {
		return 16383 // WebP's own limit, and about that of the AVIF readers in browsers.
	}
	return maxSide
}
