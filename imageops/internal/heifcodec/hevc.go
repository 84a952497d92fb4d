package heifcodec

import (
	"bytes"
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// hevcUnits lists a tile's parameter sets, then its own NAL units. It refuses a tile that is coded larger
// than its container says, before a decoder can allocate for it.
func hevcUnits(it *item, largest image.Point) ([][]byte, error) {
	const fixedFields, typeSPS = 21, 33
	var units [][]byte
	config := reader{rest: it.property("hvcC")}
	config.take(fixedFields)
	lengthSize := config.number(1)&3 + 1
	for range config.number(1) {
		config.take(1) // The type of the units.
		for count := config.number(2); count > 0 && config.err == nil; count-- {
			units = append(units, config.take(config.number(2)))
		}
	}
	data := reader{rest: it.data()}
	for len(data.rest) > 0 && len(units) <= maxUnits {
		units = append(units, data.take(data.number(lengthSize)))
	}
	if config.err != nil || data.err != nil {
		return nil, raster.ErrCutShort
	}
	for _, unit := range units {
		if len(unit) < 2 || len(units) > maxUnits {
			return nil, errBadTile
		}
		if unit[0]>>1&63 == typeSPS && !codedSize(unit).In(image.Rect(1, 1, largest.X+1, largest.Y+1)) {
			return nil, errBadTile
		}
	}
	return units, nil
}

// maxUnits is well above the 600 slices that HEVC's highest level allows a picture.
const maxUnits = 4096

// codedSize reads the picture's size from a sequence parameter set (ITU-T H.265, 7.3.2.2).
func codedSize(sps []byte) image.Point {
	const profileBits, levelBits, separatePlanes = 88, 8, 3
	r := bitReader{data: bytes.ReplaceAll(sps[2:min(len(sps), 256)], []byte{0, 0, 3}, []byte{0, 0})}
	subLayers := r.bits(8) >> 1 & 7
	r.at += profileBits + levelBits
	if subLayers > 0 {
		present := r.bits(16)
		for i := range subLayers {
			r.at += present>>(15-2*i)&1*profileBits + present>>(14-2*i)&1*levelBits
		}
	}
	r.golomb() // The set's own number.
	if r.golomb() == separatePlanes {
		r.at++
	}
	return image.Pt(r.golomb(), r.golomb())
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

func (r *bitReader) golomb() int {
	zeros := 0
	for zeros < 32 && r.bits(1) == 0 {
		zeros++
	}
	return 1<<zeros - 1 + r.bits(zeros)
}
