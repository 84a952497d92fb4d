// Package webpcodec reads and writes WebP, still and animated. It handles the container itself, and gives each
// frame to the system's libwebp or, where there is none, to slower built-in codecs.
package webpcodec

import (
	"encoding/binary"
	"errors"
	"image"
	"iter"
	"time"

	"github.com/reprint/reprint/imageops/internal/exif"
	"github.com/reprint/reprint/imageops/internal/raster"
)

const (
	fileHeader  = 12
	chunkHeader = 8
	frameHeader = 16

	flagAnimation, flagEXIF, flagAlpha = 0x02, 0x08, 0x10
	flagDispose, flagReplace           = 0x01, 0x02
)

// Matches reports whether data starts as a WebP file does.
func Matches(data []byte) bool {
	return len(data) >= fileHeader && string(data[:4]) == "RIFF" && string(data[8:12]) == "WEBP"
}

// Header is what a WebP's chunks say.
type Header struct {
	raster.Facts
	still    bitstream // Unless it is an animation.
	fileSize int
}

// bitstream is one compressed picture.
type bitstream struct {
	size          image.Point
	lossless      bool
	pixels, alpha []byte // The payloads of its chunks. A lossless picture has its alpha in the first.
}

type frame struct {
	bitstream
	at    image.Point
	delay time.Duration
	flags byte
}

// chunks yields names and payloads. A chunk that is cut short has a nil payload, and is the last.
func chunks(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for rest := data; len(rest) >= chunkHeader; {
			end := chunkHeader + int(binary.LittleEndian.Uint32(rest[4:]))
			if end > len(rest) {
				yield(string(rest[:4]), nil)
				return
			}
			if !yield(string(rest[:4]), rest[chunkHeader:end]) {
				return
			}
			rest = rest[min(end+end%2, len(rest)):]
		}
	}
}

// body is the chunks of a file, without anything that follows them.
func body(data []byte) (chunks []byte, whole bool) {
	end := max(chunkHeader+int(binary.LittleEndian.Uint32(data[4:])), fileHeader)
	return data[fileHeader:min(end, len(data))], end <= len(data)+1
}

// ReadHeader walks the chunks.
func ReadHeader(data []byte) (*Header, error) {
	h := &Header{fileSize: len(data)}
	all, whole := body(data)
	for name, payload := range chunks(all) {
		switch {
		case name == "VP8X" && len(payload) >= 10 && h.Frames == 0:
			h.Width, h.Height = uint24(payload[4:])+1, uint24(payload[7:])+1
		case name == "ANIM" && len(payload) >= 6:
			h.Plays = int(binary.LittleEndian.Uint16(payload[4:]))
		case name == "ANMF":
			f, err := readFrame(payload)
			if err != nil {
				return nil, err
			}
			if end := f.at.Add(f.size); end.X > h.Width || end.Y > h.Height {
				return nil, errors.New("a frame lies outside the canvas")
			}
			h.Frames++
		case name == "ICCP":
			h.Profile = payload
		case name == "EXIF":
			h.Metadata.EXIF, h.Orientation = payload, exif.Orientation(payload)
		case name == "XMP ":
			h.Metadata.XMP = payload
		}
	}
	if h.Frames > 0 {
		if !whole {
			return nil, raster.ErrCutShort
		}
		return h, nil
	}
	var err error
	h.still, err = readBitstream(all)
	h.Width, h.Height = h.still.size.X, h.still.size.Y
	return h, err
}

func readFrame(payload []byte) (frame, error) {
	if len(payload) < frameHeader {
		return frame{}, raster.ErrCutShort
	}
	b, err := readBitstream(payload[frameHeader:])
	return frame{b, image.Pt(2*uint24(payload), 2*uint24(payload[3:])), time.Duration(uint24(payload[12:])) * time.Millisecond, payload[15]}, err
}

// readBitstream takes the size from the compressed data itself, since that is what a decoder allocates by.
func readBitstream(data []byte) (b bitstream, err error) {
	const sideMask = 1<<14 - 1
	for name, payload := range chunks(data) {
		switch {
		case name == "ALPH":
			b.alpha = payload
		case name == "VP8L" && len(payload) >= 5:
			sides := int(binary.LittleEndian.Uint32(payload[1:]))
			return bitstream{size: image.Pt(sides&sideMask+1, sides>>14&sideMask+1), lossless: true, pixels: payload}, nil
		case name == "VP8 " && len(payload) >= 10:
			sides := int(binary.LittleEndian.Uint32(payload[6:]))
			if b.size, b.pixels = image.Pt(sides&sideMask, sides>>16&sideMask), payload; b.size.X*b.size.Y == 0 {
				return b, errors.New("a frame has no pixels")
			}
			return b, nil
		}
	}
	return b, raster.ErrCutShort
}

func (b bitstream) appendTo(data []byte) []byte {
	if b.lossless {
		return appendChunk(data, "VP8L", b.pixels)
	}
	if b.alpha != nil {
		data = appendChunk(data, "ALPH", b.alpha)
	}
	return appendChunk(data, "VP8 ", b.pixels)
}

// file makes a still picture of the bitstream. exif may be nil.
func (b bitstream) file(exif []byte) []byte {
	var flags byte
	if b.alpha != nil || b.lossless && exif != nil && b.pixels[4]&0x10 != 0 {
		flags = flagAlpha
	}
	file := startFile(b.size, flags, exif, len(b.pixels)+len(b.alpha))
	return finishFile(b.appendTo(file), exif)
}

// startFile leaves out the extended header where nothing needs it.
func startFile(size image.Point, flags byte, exif []byte, room int) []byte {
	const headers = 64
	file := append(make([]byte, 0, headers+room+len(exif)), "RIFF\x00\x00\x00\x00WEBP"...)
	if exif != nil {
		flags |= flagEXIF
	}
	if flags == 0 {
		return file
	}
	return appendChunk(file, "VP8X", appendUint24([]byte{flags, 0, 0, 0}, size.X-1, size.Y-1))
}

func finishFile(file, exif []byte) []byte {
	if exif != nil {
		file = appendChunk(file, "EXIF", exif)
	}
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-chunkHeader))
	return file
}

func appendChunk(data []byte, name string, payload []byte) []byte {
	data = binary.LittleEndian.AppendUint32(append(data, name...), uint32(len(payload)))
	return append(append(data, payload...), make([]byte, len(payload)%2)...)
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func appendUint24(data []byte, numbers ...int) []byte {
	for _, n := range numbers {
		data = append(data, byte(n), byte(n>>8), byte(n>>16))
	}
	return data
}
