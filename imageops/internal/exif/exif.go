// Package exif reads the one EXIF tag that changes how a picture looks.
package exif

import (
	"bytes"

	"github.com/reprint/reprint/imageops/internal/ifd"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// Prefix introduces EXIF data in a JPEG segment, and sometimes in other formats.
const Prefix = "Exif\x00\x00"

const orientationTag = 0x0112

// Read finds the directory of EXIF data, with or without Prefix. That of unreadable data is empty.
func Read(data []byte) ifd.Directory {
	directory, _ := ifd.Read(bytes.TrimPrefix(data, []byte(Prefix)))
	return directory
}

// Orientation gives 0 where the tag is absent or unreadable.
func Orientation(data []byte) raster.Orientation {
	if value := Read(data).Int(orientationTag, 0); value <= 8 {
		return raster.Orientation(value)
	}
	return 0
}
