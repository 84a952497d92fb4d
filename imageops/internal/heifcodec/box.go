package heifcodec

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// box is a named part of the file.
type box struct {
	name string
	body []byte
}

// boxes yields the boxes in data, up to one that is cut short.
func boxes(data []byte) iter.Seq[box] {
	return func(yield func(box) bool) {
		for rest := data; len(rest) >= 8; {
			r := reader{rest: rest}
			size, name := r.number(4), string(r.take(4))
			switch size {
			case 0:
				size = len(rest)
			case 1:
				size = r.number(8)
			}
			header := len(rest) - len(r.rest)
			if r.err != nil || size < header || size > len(rest) || !yield(box{name, rest[header:size]}) {
				return
			}
			rest = rest[size:]
		}
	}
}

// child is the body of the first box of that name, or nil.
func child(data []byte, name string) []byte {
	for b := range boxes(data) {
		if b.name == name {
			return b.body
		}
	}
	return nil
}

func newBox(name string, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(8+len(body))), []byte(name), body)
}

// reader gives nothing past the end of its data, and remembers the error.
type reader struct {
	rest []byte
	err  error
}

// openFull reads the version and flags that start a full box.
func openFull(body []byte) (r *reader, version, flags int) {
	r = &reader{rest: body}
	return r, r.number(1), r.number(3)
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.err = nil, raster.ErrCutShort
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// number reads a big-endian integer. It stops at what 32 bits hold, so that sums cannot overflow.
func (r *reader) number(size int) (n int) {
	for _, b := range r.take(size) {
		n = min(n<<8|int(b), math.MaxUint32)
	}
	return n
}

// wide reads a number that has two bytes in early versions of its box, and four in later ones.
func (r *reader) wide(later bool) int {
	if later {
		return r.number(4)
	}
	return r.number(2)
}
