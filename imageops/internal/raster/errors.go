package raster

import (
	"errors"
	"io"
)

// ErrCutShort is a decoder's error for a file that ends before its picture does.
var ErrCutShort = errors.New("it ends before the picture is complete")

// UnsupportedError is a decoder's error for a sound file that uses a feature it lacks, which it names.
// Any other error from a decoder means damage.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// ErrNoMemory says that a C library could not allocate, which is no fault of the file.
var ErrNoMemory = errors.New("the image library ran out of memory")

// ReadFull fills dst, and gives ErrCutShort where r ends first.
func ReadFull(r io.Reader, dst []byte) error {
	_, err := io.ReadFull(r, dst)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutShort
	}
	return err
}
