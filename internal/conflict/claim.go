package conflict

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"iter"
	"strings"
)

// claim says that an original, or one of its versions, has an address. Two
// addresses with one hash would fail a sound row, and never let a conflict by.
type claim struct {
	Address uint64
	// Source is the original's address, with any crop or focus of the row's own, so rows that make the same picture make the same claims.
	Source uint64
	// Version is empty for the original itself.
	Version string
	Row     string
}

func hash(address string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(address)) // A hash never fails.
	// Keys differ mostly at their ends, which FNV leaves in its low bits, and the index divides by the high ones.
	const odd = 0x9e3779b97f4a7c15
	return sum.Sum64() * odd
}

func (c claim) same(other claim) bool {
	return c.Address == other.Address && c.Source == other.Source && c.Version == other.Version
}

func compareClaims(a, b claim) int {
	if a.Address != b.Address {
		return cmp.Compare(a.Address, b.Address)
	}
	return cmp.Or(cmp.Compare(a.Source, b.Source), strings.Compare(a.Version, b.Version), strings.Compare(a.Row, b.Row))
}

func (c claim) appendTo(block []byte) []byte {
	block = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(block, c.Address), c.Source)
	for _, text := range [...]string{c.Version, c.Row} {
		block = append(binary.AppendUvarint(block, uint64(len(text))), text...)
	}
	return block
}

// decode yields the claims of a block that appendTo has filled.
func decode(block []byte) iter.Seq[claim] {
	return func(yield func(claim) bool) {
		texts, at := string(block), 0
		text := func() string {
			length, width := binary.Uvarint(block[at:])
			at += width + int(length)
			return texts[at-int(length) : at]
		}
		for at < len(block) {
			c := claim{Address: binary.LittleEndian.Uint64(block[at:]), Source: binary.LittleEndian.Uint64(block[at+8:])}
			at += 16
			c.Version = text()
			if c.Row = text(); !yield(c) {
				return
			}
		}
	}
}
