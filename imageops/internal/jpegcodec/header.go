// Package jpegcodec reads and writes JPEG as planes: through libjpeg-turbo, or image/jpeg without cgo.
package jpegcodec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/reprint/reprint/imageops/internal/exif"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// Signature starts every JPEG file.
const Signature = "\xff\xd8\xff"

const (
	markerTEM   = 0x01
	markerSOF0  = 0xc0
	markerDHT   = 0xc4
	markerJPG   = 0xc8
	markerDAC   = 0xcc
	markerSOF15 = 0xcf
	markerRST0  = 0xd0
	markerSOI   = 0xd8
	markerEOI   = 0xd9
	markerSOS   = 0xda
	markerAPP1  = 0xe1
	markerAPP2  = 0xe2
	markerAPP13 = 0xed
)

// Header is what a JPEG's segments say.
type Header struct {
	raster.Facts

	sampling    []sampling // One for each component.
	progressive bool
	multiScan   bool
	script      *script // Nil unless the file is progressive and regular.
}

type sampling struct{ h, v int }

// ReadHeader reads the segments up to the first scan, and finds the scans where there can be more.
func ReadHeader(file []byte) (*Header, error) {
	h := new(Header)
	var profile profileParts
	var scans scriptReader
	for data := file; ; {
		marker, payload, rest, ok := nextSegment(data)
		switch {
		case !ok && h.Scans == 0:
			return nil, raster.ErrCutShort
		case !ok && h.progressive:
			h.script = scans.finish(data, len(file)-len(data))
			return h, nil
		case !ok:
			return h, nil
		}
		const markerAndLength = 4
		scans.add(marker, payload, len(file)-len(rest)-len(payload)-markerAndLength)
		data = rest
		switch {
		case marker == markerSOS:
			if h.sampling == nil || len(payload) == 0 {
				return nil, errors.New("it has no frame header")
			}
			if h.Scans++; h.Scans == 1 {
				h.Profile = profile.join()
			}
			h.multiScan = h.multiScan || h.progressive || int(payload[0]) < len(h.sampling)
			if !h.multiScan {
				return h, nil
			}
		case h.Scans > 0:
		case marker == markerAPP1 || marker == markerAPP13:
			h.readMetadata(payload)
		case marker == markerAPP2:
			profile.add(payload)
		case marker >= markerSOF0 && marker <= markerSOF15 && marker != markerDHT && marker != markerJPG && marker != markerDAC:
			if err := h.readFrame(marker, payload); err != nil {
				return nil, err
			}
		}
	}
}

// readMetadata keeps the first block of each kind.
func (h *Header) readMetadata(payload []byte) {
	keep := func(block *[]byte, prefix string) {
		if rest, ok := bytes.CutPrefix(payload, []byte(prefix)); ok && *block == nil {
			*block = rest
		}
	}
	keep(&h.Metadata.EXIF, exif.Prefix)
	keep(&h.Metadata.XMP, "http://ns.adobe.com/xap/1.0/\x00")
	keep(&h.Metadata.IPTC, "Photoshop 3.0\x00")
	if h.Orientation == 0 && bytes.HasPrefix(payload, []byte(exif.Prefix)) {
		h.Orientation = exif.Orientation(payload)
	}
}

// profileParts gathers an ICC profile from its numbered segments, which may come in any order.
type profileParts [][]byte

func (p *profileParts) add(payload []byte) {
	part, ok := bytes.CutPrefix(payload, []byte("ICC_PROFILE\x00"))
	if !ok || len(part) < 2 {
		return
	}
	if *p == nil {
		*p = make(profileParts, part[1])
	}
	if i := int(part[0]) - 1; i >= 0 && i < len(*p) && (*p)[i] == nil {
		(*p)[i] = part[2:]
	}
}

// join gives nil where a part is missing.
func (p *profileParts) join() []byte {
	switch {
	case slices.ContainsFunc(*p, func(part []byte) bool { return part == nil }):
		return nil
	case len(*p) == 1:
		return (*p)[0]
	}
	return slices.Concat(*p...)
}

// nextSegment skips stray bytes and scan data, as decoders do. ok is false at the end of the picture or the data.
func nextSegment(data []byte) (marker byte, payload, rest []byte, ok bool) {
	for {
		at := bytes.IndexByte(data, 0xff)
		if at < 0 || len(data) < at+4 || data[at+1] == markerEOI {
			return 0, nil, nil, false
		}
		marker, data = data[at+1], data[at+1:]
		if marker <= markerTEM || marker == 0xff || marker >= markerRST0 && marker <= markerSOI {
			continue
		}
		end := 1 + max(int(binary.BigEndian.Uint16(data[1:])), 2)
		if end > len(data) {
			return 0, nil, nil, false
		}
		return marker, data[3:end], data[end:], true
	}
}

func (h *Header) readFrame(marker byte, frame []byte) error {
	const fixed, perComponent = 6, 3
	if h.sampling != nil || len(frame) < fixed || len(frame) != fixed+perComponent*int(frame[5]) {
		return errors.New("its frame header is malformed")
	}
	h.Height, h.Width = int(binary.BigEndian.Uint16(frame[1:])), int(binary.BigEndian.Uint16(frame[3:]))
	// The low bits of the marker give the coding process, apart from the kind of entropy coding.
	process, precision, components := marker&7, frame[0], frame[5]
	h.progressive = process == 2
	switch {
	case process > 2:
		return raster.UnsupportedError("lossless or hierarchical coding")
	case precision != 8:
		return raster.UnsupportedError(fmt.Sprintf("%d-bit samples", precision))
	case components != 1 && components != 3 && components != 4:
		return raster.UnsupportedError(fmt.Sprintf("%d colour channels", components))
	case h.Width == 0:
		return errors.New("its width is zero")
	case h.Height == 0:
		return raster.UnsupportedError("a height that is only given after the picture")
	}
	for rest := frame[fixed:]; len(rest) > 0; rest = rest[perComponent:] {
		s := sampling{int(rest[1] >> 4), int(rest[1] & 15)}
		if min(s.h, s.v) < 1 || max(s.h, s.v) > 4 {
			return errors.New("its sampling factors are out of range")
		}
		h.sampling = append(h.sampling, s)
	}
	return nil
}

// densest is the largest sampling factor in each direction.
func (h *Header) densest() (most sampling) {
	for _, s := range h.sampling {
		most = sampling{max(most.h, s.h), max(most.v, s.v)}
	}
	return most
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// withoutZeroTail drops the zeros that fill an interrupted copy, which would else decode as picture.
func withoutZeroTail(data []byte) []byte {
	const suspicious = 64
	if trimmed := bytes.TrimRight(data, "\x00"); len(data)-len(trimmed) >= suspicious {
		return trimmed
	}
	return data
}
