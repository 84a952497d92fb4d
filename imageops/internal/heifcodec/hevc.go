package heifcodec

import (
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// hevcUnits lists a tile's parameter sets, then its own NAL units, and gives its colour tags. It refuses a tile
// that is coded larger than its container says, before a decoder can allocate for it.
func hevcUnits(it *item, largest image.Point) (units [][]byte, coding raster.Coding, err error) {
	const fixedFields, typeSPS = 21, 33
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
		return nil, coding, raster.ErrCutShort
	}
	for _, unit := range units {
		if len(unit) < 2 || len(units) > maxUnits {
			return nil, coding, errBadTile
		}
		if unit[0]>>1&63 != typeSPS {
			continue
		}
		var size image.Point
		if size, coding = readSPS(unit); !size.In(image.Rect(1, 1, largest.X+1, largest.Y+1)) {
			return nil, coding, errBadTile
		}
	}
	return units, coding, nil
}

// maxUnits is well above the 600 slices that HEVC's highest level allows a picture.
const maxUnits = 4096
