// Package ifd reads the first directory of a TIFF structure, which is also the form of EXIF.
package ifd

import (
	"encoding/binary"
	"math"
	"slices"
)

// Directory is a list of tagged fields.
type Directory struct {
	Order   binary.ByteOrder
	data    []byte
	entries []byte
	word    int // The size of an offset or a count: 4, or 8 in BigTIFF.
}

// Read finds the first directory. It keeps the entries that are whole.
func Read(data []byte) (d Directory, ok bool) {
	if len(data) < 16 {
		return d, false
	}
	d = Directory{data: data, word: 4}
	switch string(data[:2]) {
	case "II":
		d.Order = binary.LittleEndian
	case "MM":
		d.Order = binary.BigEndian
	default:
		return d, false
	}
	countSize := 2
	if d.Order.Uint16(data[2:]) == '+' {
		d.word, countSize = 8, 8
	}
	at := number(d.Order, data[d.word:2*d.word])
	if at > len(data)-countSize {
		return d, false
	}
	entries := data[at+countSize:]
	count := min(number(d.Order, data[at:at+countSize]), len(entries)/d.entrySize(), math.MaxUint16)
	d.entries = entries[:count*d.entrySize()]
	return d, true
}

func (d Directory) entrySize() int { return 4 + 2*d.word }

// Field is the values of a tag. A tag that is absent or points outside the data has none.
type Field struct {
	Bytes []byte
	order binary.ByteOrder
	size  int
}

// Field finds a tag.
func (d Directory) Field(tag uint16) Field {
	sizeOfType := [...]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8}
	for entry := range slices.Chunk(d.entries, d.entrySize()) {
		kind := int(d.Order.Uint16(entry[2:]))
		if d.Order.Uint16(entry) != tag || kind >= len(sizeOfType) || sizeOfType[kind] == 0 {
			continue
		}
		length, value := sizeOfType[kind]*number(d.Order, entry[4:][:d.word]), entry[4+d.word:][:d.word]
		if length > d.word {
			value = d.data[min(number(d.Order, value), len(d.data)):]
		}
		if length <= len(value) {
			return Field{value[:length], d.Order, sizeOfType[kind]}
		}
	}
	return Field{size: 1}
}

// Int is the first value of a tag, or otherwise where it has none.
func (d Directory) Int(tag uint16, otherwise int) int {
	if f := d.Field(tag); f.Len() > 0 {
		return f.Int(0)
	}
	return otherwise
}

// Len is the number of values.
func (f Field) Len() int { return len(f.Bytes) / f.size }

// Int is value i, as an unsigned integer.
func (f Field) Int(i int) int { return number(f.order, f.Bytes[i*f.size:][:f.size]) }

// number stops at what 32 bits hold, so that sums and products of a few cannot overflow.
func number(order binary.ByteOrder, b []byte) int {
	switch len(b) {
	case 1:
		return int(b[0])
	case 2:
		return int(order.Uint16(b))
	case 4:
		return int(order.Uint32(b))
	}
	return int(min(order.Uint64(b), math.MaxUint32))
}
