// Package pngcodec reads and writes PNG as planes, forgiving the oddities that browsers forgive.
// Go's image/png is several times slower, and refuses some of those.
package pngcodec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/deflate"
	"github.com/reprint/reprint/imageops/internal/exif"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// Signature starts every PNG file.
const Signature = "\x89PNG\r\n\x1a\n"

const framing = 12 // A chunk's length, name and checksum.

// The colour types.
const (
	typeGray      = 0
	typeRGB       = 2
	typePalette   = 3
	typeGrayAlpha = 4
	typeRGBA      = 6
)

// Header is what a PNG's chunks say. An animated PNG is read as its still picture.
type Header struct {
	raster.Facts

	depth, colourType, channels int
	interlaced                  bool
	palette, transparency       []byte
	coding                      raster.Coding
	compressed                  int // The bytes in all IDAT chunks.
}

// chunk is a whole chunk, with its framing.
type chunk []byte

func (c chunk) name() string    { return string(c[4:8]) }
func (c chunk) payload() []byte { return c[8 : len(c)-4] }
func (c chunk) intact() bool {
	return crc32.ChecksumIEEE(c[4:len(c)-4]) == binary.BigEndian.Uint32(c[len(c)-4:])
}

func (c chunk) damage() error { return fmt.Errorf("its %s chunk has a bad checksum", c.name()) }

// chunks yields each whole chunk, up to the end of the picture.
func chunks(data []byte) iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		for rest := data[len(Signature):]; len(rest) >= framing; {
			size := int64(binary.BigEndian.Uint32(rest)) + framing
			if size > int64(len(rest)) || chunk(rest).name() == "IEND" || !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// ReadHeader walks the chunks. Optional chunks that are damaged are left out.
func ReadHeader(data []byte) (*Header, error) {
	h := new(Header)
	var profile []byte
	for c := range chunks(data) {
		switch name := c.name(); {
		case name == "IDAT":
			h.compressed += len(c.payload())
		case name == "CgBI":
			return nil, raster.UnsupportedError("Apple's private CgBI encoding")
		case !c.intact():
			if name == "IHDR" || name == "PLTE" && h.colourType == typePalette {
				return nil, c.damage()
			}
		case name == "IHDR" && h.channels == 0:
			if err := h.readFields(c.payload()); err != nil {
				return nil, err
			}
		case name == "iCCP":
			_, profile, _ = bytes.Cut(c.payload(), []byte{0, 0})
		default:
			h.readOptional(name, c.payload())
		}
	}
	switch {
	case h.channels == 0 && h.compressed > 0:
		return nil, errors.New("its header is missing")
	case h.compressed == 0:
		return nil, raster.ErrCutShort
	case h.colourType == typePalette && len(h.palette) < 3:
		return nil, errors.New("its palette is missing")
	case h.colourType == typePalette:
		h.Palette = min(len(h.palette)/3, 1<<h.depth)
	}
	if profile != nil && h.coding == (raster.Coding{}) { // In PNG, the tags override the profile.
		h.Profile = deflate.InflateUpTo(profile, colour.MaxProfile)
	}
	return h, nil
}

func (h *Header) readFields(fields []byte) error {
	if len(fields) != 13 {
		return errors.New("its header is malformed")
	}
	h.Width, h.Height = int(binary.BigEndian.Uint32(fields)), int(binary.BigEndian.Uint32(fields[4:]))
	h.depth, h.colourType, h.interlaced = int(fields[8]), int(fields[9]), fields[12] != 0
	depths := []int{8, 16}
	switch h.colourType {
	case typeGray:
		h.channels, depths = 1, []int{1, 2, 4, 8, 16}
	case typePalette:
		h.channels, depths = 1, []int{1, 2, 4, 8}
	case typeGrayAlpha:
		h.channels = 2
	case typeRGB:
		h.channels = 3
	case typeRGBA:
		h.channels = 4
	}
	if h.channels == 0 || !slices.Contains(depths, h.depth) {
		return fmt.Errorf("there is no colour type %d with %d bits", h.colourType, h.depth)
	}
	return nil
}

func (h *Header) readOptional(name string, payload []byte) {
	switch name {
	case "PLTE":
		h.palette = payload
	case "tRNS":
		h.transparency = payload
	case "cICP":
		if len(payload) == 4 {
			h.coding = raster.Coding{Primaries: int(payload[0]), Transfer: int(payload[1])}
		}
	case "eXIf":
		h.Metadata.EXIF, h.Orientation = payload, exif.Orientation(payload)
	case "tEXt", "iTXt":
		h.readText(name, payload)
	}
}

// readText leaves out compressed text.
func (h *Header) readText(name string, payload []byte) {
	keyword, text, _ := bytes.Cut(payload, []byte{0})
	if name == "iTXt" {
		// Two bytes on compression, then a language and a translated keyword.
		parts := bytes.SplitN(text[min(2, len(text)):], []byte{0}, 3)
		if len(parts) < 3 || text[0] != 0 {
			return
		}
		text = parts[2]
	}
	switch string(keyword) {
	case "Author":
		h.Metadata.Author = text
	case "Copyright":
		h.Metadata.Copyright = text
	case "XML:com.adobe.xmp":
		h.Metadata.XMP = text
	}
}
