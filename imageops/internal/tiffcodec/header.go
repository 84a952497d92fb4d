// Package tiffcodec reads the first page of a TIFF file. Go's x/image/tiff lacks CMYK, Lab, JPEG compression,
// separate planes and BigTIFF, so only its decompressors are used.
package tiffcodec

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/reprint/reprint/imageops/internal/exif"
	"github.com/reprint/reprint/imageops/internal/ifd"
	"github.com/reprint/reprint/imageops/internal/raster"
)

const (
	tagSubfileType   = 254
	tagWidth         = 256
	tagHeight        = 257
	tagBits          = 258
	tagCompression   = 259
	tagPhotometric   = 262
	tagFillOrder     = 266
	tagStripOffsets  = 273
	tagSamples       = 277
	tagRowsPerStrip  = 278
	tagStripLengths  = 279
	tagPlanarConfig  = 284
	tagGroup3Options = 292
	tagPredictor     = 317
	tagColourMap     = 320
	tagTileWidth     = 322
	tagTileHeight    = 323
	tagTileOffsets   = 324
	tagTileLengths   = 325
	tagSubIFDs       = 330
	tagExtraSamples  = 338
	tagSampleFormat  = 339
	tagJPEGTables    = 347
	tagXMP           = 700
	tagIPTC          = 33723
	tagProfile       = 34675
	tagDNGVersion    = 50706
)

// The photometric interpretations.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	paletted    = 3
	inks        = 5
	yCbCr       = 6
	lab         = 8
)

const (
	maxSamples = 16
	// A tile may be larger than a small picture, but not without bound.
	maxIdleTile = 4096
)

// Header is what the first directory says.
type Header struct {
	raster.Facts

	directory                ifd.Directory
	photometric, compression int
	bits, samples            int
	colours                  int // The samples that are colour. Alpha, if there is any, comes next.
	alpha, premultiplied     bool
	separate                 bool        // Each sample has blocks of its own.
	block                    image.Point // The size of a tile or a strip.
	offsets, lengths         ifd.Field
	fileSize                 int
}

// Matches reports whether data starts as a TIFF or BigTIFF file does.
func Matches(data []byte) bool {
	return len(data) >= 4 && slices.Contains([]string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, string(data[:4]))
}

// ReadHeader reads the first directory.
func ReadHeader(data []byte) (*Header, error) {
	d, ok := ifd.Read(data)
	if !ok {
		return nil, raster.ErrCutShort
	}
	// A raw photograph is a TIFF whose first picture is only a preview.
	isPreview := d.Int(tagSubfileType, 0)&1 != 0 && d.Field(tagSubIFDs).Len() > 0
	if isPreview || d.Field(tagDNGVersion).Len() > 0 || string(data[8:11]) == "CR\x02" {
		return nil, raster.UnsupportedError("a camera's raw format")
	}
	h := &Header{
		Width: d.Int(tagWidth, 0), Height: d.Int(tagHeight, 0), Orientation: exif.Orientation(data), Profile: d.Field(tagProfile).Bytes,
		Metadata:  raster.Metadata{EXIF: data, XMP: d.Field(tagXMP).Bytes, IPTC: d.Field(tagIPTC).Bytes},
		directory: d, photometric: d.Int(tagPhotometric, whiteIsZero), compression: d.Int(tagCompression, uncompressed),
		bits: d.Int(tagBits, 1), samples: d.Int(tagSamples, 1), separate: d.Int(tagPlanarConfig, 1) == 2, fileSize: len(data),
	}
	if err := h.readSamples(); err != nil {
		return nil, err
	}
	if err := h.checkCompression(); err != nil {
		return nil, err
	}
	return h, h.readBlocks()
}

func (h *Header) readSamples() error {
	switch h.photometric {
	case whiteIsZero, blackIsZero, paletted:
		h.colours = 1
	case rgb, yCbCr, lab:
		h.colours = 3
	case inks:
		h.colours = 4
	default:
		return raster.UnsupportedError(fmt.Sprintf("colour model %d", h.photometric))
	}
	const associated, unassociated = 1, 2
	extra := h.directory.Int(tagExtraSamples, unassociated)
	h.alpha = h.samples > h.colours && (extra == associated || extra == unassociated)
	h.premultiplied = h.alpha && extra == associated
	switch {
	case h.directory.Int(tagSampleFormat, 1) != 1:
		return raster.UnsupportedError("signed or floating-point samples")
	case h.samples < h.colours || h.samples > maxSamples:
		return raster.UnsupportedError(fmt.Sprintf("%d channels", h.samples))
	case !slices.Contains([]int{1, 2, 4, 8, 16}, h.bits), h.bits < 8 && h.samples > 1, h.bits > 8 && h.photometric == paletted:
		return raster.UnsupportedError(fmt.Sprintf("%d-bit samples", h.bits))
	case h.photometric == paletted && h.directory.Field(tagColourMap).Len() < 3<<h.bits:
		return errors.New("its palette is missing")
	case h.photometric == paletted:
		h.Palette = 1 << h.bits
	}
	return nil
}

func (h *Header) readBlocks() error {
	d := h.directory
	h.block, h.offsets, h.lengths = image.Pt(h.Width, min(d.Int(tagRowsPerStrip, h.Height), h.Height)), d.Field(tagStripOffsets), d.Field(tagStripLengths)
	if width := d.Int(tagTileWidth, 0); width > 0 {
		h.block, h.offsets, h.lengths = image.Pt(width, d.Int(tagTileHeight, 0)), d.Field(tagTileOffsets), d.Field(tagTileLengths)
	}
	switch {
	case min(h.Width, h.Height, h.block.X, h.block.Y) == 0:
		return errors.New("its size is missing")
	case h.block.X > max(2*h.Width, maxIdleTile) || h.block.Y > max(2*h.Height, maxIdleTile):
		return errors.New("its tiles are far larger than the picture")
	}
	grid, layers := h.grid(), h.samples/h.samplesInBlock()
	if min(h.offsets.Len(), h.lengths.Len())/layers/grid.X < grid.Y {
		return raster.ErrCutShort
	}
	return nil
}

// grid counts the blocks across and down.
func (h *Header) grid() image.Point {
	return image.Pt((h.Width+h.block.X-1)/h.block.X, (h.Height+h.block.Y-1)/h.block.Y)
}

func (h *Header) samplesInBlock() int {
	if h.separate {
		return 1
	}
	return h.samples
}

// palette is nil unless the samples are indices, or greys that are not yet levels.
func (h *Header) palette() *raster.Palette {
	if h.photometric != paletted {
		if h.bits < 8 {
			return raster.GrayPalette(h.bits)
		}
		return nil
	}
	palette, entries := raster.NewPalette(), h.directory.Field(tagColourMap)
	for i := range h.Palette {
		level := func(c int) byte { return byte(entries.Int(c*h.Palette+i) >> 8) }
		palette.Set(i, color.NRGBA{level(0), level(1), level(2), 255})
	}
	return palette
}
