// Package exif reads the one EXIF tag that changes how a picture looks.
package exif

import (
	"bytes"
	"encoding/binary"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Prefix introduces EXIF data in a JPEG segment, and sometimes in other formats.
const Prefix = "Exif\x00\x00"

const (
	orientationTag = 0x0112
	entrySize      = 12
	typeLong       = 4
)

// Orientation reads EXIF data, with or without Prefix. It gives 0 where the tag is absent or unreadable.
func Orientation(data []byte) raster.Orientation {
	data = bytes.TrimPrefix(data, []byte(Prefix))
	if len(data) < 8 {
		return 0
	}
	var order binary.ByteOrder
	switch string(data[:2]) {
	case "II":
		order = binary.LittleEndian
	case "MM":
		order = binary.BigEndian
	default:
		return 0
	}
	offset := int64(order.Uint32(data[4:]))
	if offset+2 > int64(len(data)) {
		return 0
	}
	count, entries := order.Uint16(data[offset:]), data[offset+2:]
	for ; count > 0 && len(entries) >= entrySize; count, entries = count-1, entries[entrySize:] {
		if order.Uint16(entries) != orientationTag {
			continue
		}
		value := uint32(order.Uint16(entries[8:]))
		if order.Uint16(entries[2:]) == typeLong {
			value = order.Uint32(entries[8:])
		}
		if value <= 8 {
			return raster.Orientation(value)
		}
	}
	return 0
}
