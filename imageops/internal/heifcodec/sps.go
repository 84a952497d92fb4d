package heifcodec

import (
	"bytes"
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// readSPS reads a picture's size and colour tags from a sequence parameter set (ITU-T H.265, 7.3.2.2).
// Neither decoder can be asked: the WebAssembly module hands on no tags, and libde265 drops that of Display P3.
func readSPS(unit []byte) (size image.Point, coding raster.Coding) {
	const longest, separatePlanes = 2048, 3
	r := bitReader{data: bytes.ReplaceAll(unit[2:min(len(unit), longest)], []byte{0, 0, 3}, []byte{0, 0})}
	subLayers := r.bits(8) >> 1 & 7
	r.skipProfiles(subLayers)
	r.skipNumbers(1) // The set's own.
	if r.golomb() == separatePlanes {
		r.at++
	}
	size = image.Pt(r.golomb(), r.golomb())
	r.skipCodingTools(subLayers)
	return size, r.colourTags()
}

func (r *bitReader) skipProfiles(subLayers int) {
	const profileBits, levelBits = 88, 8
	r.at += profileBits + levelBits
	if subLayers > 0 {
		present := r.bits(16)
		for i := range subLayers {
			r.at += present>>(15-2*i)&1*profileBits + present>>(14-2*i)&1*levelBits
		}
	}
}

// skipCodingTools passes everything between the size and the display information.
func (r *bitReader) skipCodingTools(subLayers int) {
	if r.flag() {
		r.skipNumbers(4) // The conformance window.
	}
	r.skipNumbers(2) // Bit depths.
	orderBits := min(r.golomb()+4, 16)
	r.skipNumbers(3 + 3*subLayers*r.bits(1)) // Buffering.
	r.skipNumbers(6)                         // Block sizes.
	if scaled := r.flag(); scaled && r.flag() {
		r.skipScalingLists()
	}
	if r.at += 2; r.flag() { // Uncompressed blocks.
		r.at += 8
		r.skipNumbers(2)
		r.at++
	}
	r.skipReferenceSets()
	if r.flag() { // Long-term references.
		count := min(r.golomb(), 32)
		r.at += count * (orderBits + 1)
	}
	r.at += 2
}

// skipScalingLists follows 7.3.4.
func (r *bitReader) skipScalingLists() {
	for size, lists := range []int{6, 6, 6, 2} {
		for range lists {
			numbers := 1
			if r.flag() {
				numbers = []int{16, 64, 65, 65}[size]
			}
			r.skipNumbers(numbers)
		}
	}
}

// skipReferenceSets follows 7.3.7.
func (r *bitReader) skipReferenceSets() {
	pictures := 0 // In the set before.
	for set := range min(r.golomb(), 64) {
		if predicted := set > 0 && r.flag(); !predicted {
			pictures = min(r.golomb()+r.golomb(), 32)
			for range pictures {
				r.skipNumbers(1)
				r.at++
			}
			continue
		}
		r.at++
		r.skipNumbers(1)
		candidates := pictures + 1
		pictures = 0
		for range candidates {
			if used := r.flag(); used || r.flag() {
				pictures++
			}
		}
	}
}

// colourTags reads the start of the display information (E.2.1).
func (r *bitReader) colourTags() raster.Coding {
	const unspecified, explicitAspect = 2, 255
	coding := raster.Coding{Primaries: unspecified, Transfer: unspecified, Matrix: unspecified, Limited: true}
	if !r.flag() {
		return coding
	}
	if r.flag() && r.bits(8) == explicitAspect {
		r.at += 32
	}
	if r.flag() { // Overscan.
		r.at++
	}
	if r.flag() {
		r.at += 3
		if coding.Limited = !r.flag(); r.flag() {
			coding.Primaries, coding.Transfer, coding.Matrix = r.bits(8), r.bits(8), r.bits(8)
		}
	}
	return coding
}

// bitReader gives zeros past the end.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) bits(n int) (value int) {
	for ; n > 0; n, r.at = n-1, r.at+1 {
		if value <<= 1; r.at/8 < len(r.data) {
			value |= int(r.data[r.at/8] >> (7 - r.at%8) & 1)
		}
	}
	return value
}

func (r *bitReader) flag() bool { return r.bits(1) == 1 }

func (r *bitReader) golomb() int {
	zeros := 0
	for zeros < 32 && !r.flag() {
		zeros++
	}
	return 1<<zeros - 1 + r.bits(zeros)
}

func (r *bitReader) skipNumbers(count int) {
	for range count {
		r.golomb()
	}
}
