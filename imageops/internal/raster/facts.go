package raster

import (
	"image"
	"iter"
	"time"
)

// Facts are what a file says of its picture, read without decoding it.
type Facts struct {
	Width, Height int // As stored.
	Orientation   Orientation
	Profile       []byte // ICC.
	Metadata      Metadata

	Uncropped image.Point // The size that is decoded, where the file crops it.
	Scans     int         // Of a JPEG.
	Frames    int         // More than one in an animation.
	Plays     int         // How often an animation runs; 0 is for ever.
	Palette   int         // The number of colours, where the file has a palette.
}

// Describe lets a header that embeds Facts give them up through an interface.
func (f Facts) Describe() Facts { return f }

// Metadata holds the blocks in which a file may name its author. They point into the file.
type Metadata struct {
	EXIF, XMP, IPTC   []byte
	Author, Copyright []byte // A format's own fields.
}

// Coding holds the colour tags of ITU-T H.273. The zero Coding is sRGB, with YCbCr as in JPEG.
type Coding struct {
	Primaries, Transfer, Matrix int
	Limited                     bool // Black is 16 and white is 235.
}

// Frame is one step of an animation, composed on its canvas.
type Frame struct {
	*Image
	Delay time.Duration
}

// First takes the first frame of an animation.
func First(frames iter.Seq2[Frame, error]) (*Image, error) {
	for frame, err := range frames {
		return frame.Image, err
	}
	return nil, ErrCutShort
}
