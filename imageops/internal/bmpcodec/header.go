// Package bmpcodec reads BMP. Go's x/image/bmp lacks 16-bit pixels, bit masks and run-length coding.
package bmpcodec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image/color"
	"slices"

	"github.com/reprint/reprint/imageops/internal/raster"
)

const (
	fileHeader = 14
	coreHeader = 12 // The oldest kind, with 16-bit sides.
	infoHeader = 40
	v5Header   = 124
)

// The kinds of compression.
const (
	plain = iota
	runs8
	runs4
	masked
	maskedAlpha = 6
)

// Header is what a BMP's headers say. Rows are usually stored from the bottom, which is an orientation.
type Header struct {
	raster.Facts

	depth, compression int
	masks              [4]uint32
	palette            *raster.Palette
	start              int // Of the pixels.
}

// Matches reports whether data starts as a BMP file does. Two letters alone would also match text.
func Matches(data []byte) bool {
	return len(data) >= fileHeader+4 && string(data[:2]) == "BM" &&
		slices.Contains([]uint32{coreHeader, infoHeader, 52, 56, 64, 108, v5Header}, binary.LittleEndian.Uint32(data[fileHeader:]))
}

// ReadHeader reads the headers and the palette of data that [Matches].
func ReadHeader(data []byte) (*Header, error) {
	var info [v5Header]byte
	copy(info[:], data[fileHeader:])
	short := func(at int) int { return int(binary.LittleEndian.Uint16(info[at:])) }
	long := func(at int) int { return int(binary.LittleEndian.Uint32(info[at:])) }
	h, size, entrySize := &Header{start: int(binary.LittleEndian.Uint32(data[10:]))}, long(0), 4
	if h.start > len(data) || fileHeader+size > len(data) {
		return nil, raster.ErrCutShort
	}
	if size == coreHeader {
		h.Width, h.Height, h.depth, entrySize = short(4), short(6), short(10), 3
	} else {
		h.Width, h.Height, h.depth, h.compression = int(int32(long(4))), int(int32(long(8))), short(14), long(16)
	}
	if h.Orientation = 4; h.Height < 0 {
		h.Orientation, h.Height = 1, -h.Height
	}
	if size == v5Header && string(info[56:60]) == "DEBM" && fileHeader+long(112)+long(116) <= len(data) {
		h.Profile = data[fileHeader+long(112):][:long(116)]
	}

	switch {
	case h.Width <= 0:
		return nil, errors.New("its width is not positive")
	case h.compression == plain && slices.Contains([]int{1, 2, 4, 8}, h.depth), h.compression == runs8 && h.depth == 8, h.compression == runs4 && h.depth == 4:
		h.readPalette(data[fileHeader+size:max(h.start, fileHeader+size)], entrySize)
	case h.compression == plain && h.depth == 16:
		h.masks = [4]uint32{0x7c00, 0x03e0, 0x001f}
	case h.compression == plain && (h.depth == 24 || h.depth == 32):
		h.masks = [4]uint32{0xff0000, 0xff00, 0xff}
		if h.depth == 32 && size >= 56 && long(52) == 0xff000000 {
			h.masks[3] = 0xff000000
		}
	case (h.compression == masked || h.compression == maskedAlpha) && (h.depth == 16 || h.depth == 32):
		h.masks = [4]uint32{uint32(long(40)), uint32(long(44)), uint32(long(48))}
		if size >= 56 || h.compression == maskedAlpha {
			h.masks[3] = uint32(long(52))
		}
	default:
		return nil, raster.UnsupportedError(fmt.Sprintf("%d-bit pixels with compression %d", h.depth, h.compression))
	}
	return h, nil
}

func (h *Header) readPalette(entries []byte, entrySize int) {
	h.palette, h.Palette = raster.NewPalette(), min(len(entries)/entrySize, 1<<h.depth)
	for i := range h.Palette {
		entry := entries[i*entrySize:]
		h.palette.Set(i, color.NRGBA{entry[2], entry[1], entry[0], 255})
	}
}
