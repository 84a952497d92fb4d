// Package pngcodec reads and writes PNG on image/png, forgiving the oddities that browsers forgive.
package pngcodec

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image/png"
	"io"
	"iter"
	"strings"

	"github.com/reprint/reprint/imageops/internal/exif"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// Signature starts every PNG file.
const Signature = "\x89PNG\r\n\x1a\n"

const (
	endChunk = "\x00\x00\x00\x00IEND\xae\x42\x60\x82"
	framing  = 12 // A chunk's length, name and checksum.

	colourPalette, colourHasAlpha = 3, 4
)

// Header is what a PNG's chunks say.
type Header struct {
	Width, Height int // As stored.
	Orientation   raster.Orientation

	bytesPerPixel int // Once image/png has decoded it.
	interlaced    bool
	preamble      []byte // The chunks that decoding needs before the pixels, in the order of the standard.
	pixels        [2]int // Where the IDAT chunks start and end in the file.
}

// chunk is a whole chunk, with its framing.
type chunk []byte

func (c chunk) name() string    { return string(c[4:8]) }
func (c chunk) payload() []byte { return c[8 : len(c)-4] }
func (c chunk) intact() bool {
	return crc32.ChecksumIEEE(c[4:len(c)-4]) == binary.BigEndian.Uint32(c[len(c)-4:])
}

// chunks yields each whole chunk and its offset, up to the end of the picture.
func chunks(data []byte) iter.Seq2[int, chunk] {
	return func(yield func(int, chunk) bool) {
		for at := len(Signature); len(data)-at >= framing; {
			size := int64(binary.BigEndian.Uint32(data[at:])) + framing
			if size > int64(len(data)-at) {
				return
			}
			c := chunk(data[at:][:size])
			if c.name() == "IEND" || !yield(at, c) {
				return
			}
			at += len(c)
		}
	}
}

// ReadHeader walks the chunks. Optional chunks that are damaged or of no use are left out.
func ReadHeader(data []byte) (*Header, error) {
	h := new(Header)
	var header, palette, transparency chunk
	for at, c := range chunks(data) {
		switch name := c.name(); {
		case name == "IDAT":
			if h.pixels[0] == 0 {
				h.pixels[0] = at
			}
			h.pixels[1] = at + len(c)
		case name == "IHDR" && header == nil:
			header = c
		case name == "PLTE":
			palette = c
		case name == "tRNS" && c.intact():
			transparency = c
		case name == "eXIf" && c.intact():
			h.Orientation = exif.Orientation(c.payload())
		case name == "CgBI":
			return nil, raster.UnsupportedError("Apple's private CgBI encoding")
		}
	}
	if h.pixels[0] == 0 {
		return nil, raster.ErrCutShort
	}
	if len(header) != framing+13 {
		return nil, errors.New("its header is missing")
	}
	fields := header.payload()
	depth, colour := fields[8], fields[9]
	if colour != colourPalette {
		palette = nil // Only a suggestion.
	}
	if colour&colourHasAlpha != 0 {
		transparency = nil
	}
	h.preamble = bytes.Join([][]byte{[]byte(Signature), header, palette, transparency}, nil)
	config, err := png.DecodeConfig(h.file(data))
	if err != nil {
		return nil, explain(err)
	}
	h.Width, h.Height, h.interlaced = config.Width, config.Height, fields[12] != 0
	h.bytesPerPixel = 4
	if colour == colourPalette || colour == 0 && transparency == nil {
		h.bytesPerPixel = 1
	}
	if depth == 16 {
		h.bytesPerPixel *= 2
	}
	return h, nil
}

// file is the original without its oddities.
func (h *Header) file(data []byte) io.Reader {
	return io.MultiReader(bytes.NewReader(h.preamble), bytes.NewReader(data[h.pixels[0]:h.pixels[1]]), strings.NewReader(endChunk))
}

// Memory bounds what Decode allocates.
func (h *Header) Memory(raster.Request) int64 {
	const inflater, rowsInHand = 256 << 10, 4
	decoded := int64(h.Width) * int64(h.Height+rowsInHand) * int64(h.bytesPerPixel)
	if h.interlaced {
		decoded *= 2 // The seven passes are pictures of their own.
	}
	return inflater + decoded + 4*raster.PlaneMemory(h.Width, h.Height)
}

// Decode gives the picture at full size. data is what ReadHeader read.
func (h *Header) Decode(ctx context.Context, data []byte, _ raster.Request, arena *raster.Arena) (*raster.Image, error) {
	img, err := png.Decode(raster.Interruptible(ctx, h.file(data)))
	if err != nil {
		return nil, explain(err)
	}
	return raster.Split(ctx, img, arena)
}

func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, png.FormatError("not enough pixel data")) {
		return raster.ErrCutShort
	}
	return err
}
