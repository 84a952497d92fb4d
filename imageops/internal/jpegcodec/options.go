package jpegcodec

import "slices"

// Options say how a JPEG is written.
type Options struct {
	Quality     int // From 1 to 100.
	Progressive bool
	Chroma      Chroma
	Segments    []Segment // Written before the picture, in this order.
}

// Segment is an application segment, such as EXIF in APP1.
type Segment struct {
	App     int    // From 0 to 15.
	Payload []byte // At most MaxPayload bytes.
}

// MaxPayload is the most that a Segment holds.
const MaxPayload = 0xffff - 2

// Chroma is how finely colour is stored.
type Chroma int

// The samplings that can be written.
const (
	Chroma420 Chroma = iota
	Chroma422
	Chroma444
)

// Cell is the size in pixels of one sample of Cb or Cr.
func (c Chroma) Cell() (w, h int) {
	switch c {
	case Chroma422:
		return 2, 1
	case Chroma444:
		return 1, 1
	default:
		return 2, 2
	}
}

// segments gives the Segments as they stand in a file.
func (o Options) segments() []byte {
	const markerAPP0 = 0xe0
	var all []byte
	for _, s := range o.Segments {
		length := len(s.Payload) + 2
		all = append(all, 0xff, byte(markerAPP0+s.App), byte(length>>8), byte(length))
		all = append(all, s.Payload...)
	}
	return all
}

// withSegments copies an encoded file, adding the Segments after its start and any JFIF segment.
func (o Options) withSegments(file []byte) []byte {
	at := 2
	if file[3] == 0xe0 {
		at += 2 + int(file[4])<<8 + int(file[5])
	}
	return slices.Concat(file[:at], o.segments(), file[at:])
}
