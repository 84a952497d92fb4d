//go:build cgo

package jpegcodec

import (
	"math"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// layout says which rows of a picture are decoded, and how far each component is reduced.
// A band is a row of coding units.
type layout struct {
	firstBand, endBand int
	components         []component
}

type component struct {
	sampling
	cellW, cellH  float64 // The pixels to a stored sample.
	shrink        float64 // The pixels that a sample may cover.
	reduction     int     // 1, 2, 4 or 8.
	width, height int     // Of the decoded plane.
	extent        raster.Box
}

func (h *Header) layout(need raster.Request, model raster.Model) layout {
	most := h.densest()
	bandHeight := blockSide * most.v
	l := layout{endBand: h.bands()}
	if region := need.Region; region.H > 0 {
		band := func(y float64, round func(float64) float64) int { return int(round(y / float64(bandHeight))) }
		l.firstBand = min(max(band(region.Y, math.Floor), 0), l.endBand-1)
		l.endBand = min(max(band(region.Y+region.H, math.Ceil), l.firstBand+1), l.endBand)
	}
	top := l.firstBand * bandHeight
	height := min(l.endBand*bandHeight, h.Height) - top
	for i, s := range h.sampling {
		c := component{sampling: s, cellW: float64(most.h) / float64(s.h), cellH: float64(most.v) / float64(s.v), shrink: need.Shrink}
		if i > 0 && model == raster.YCbCr {
			c.shrink = max(need.ChromaShrink, need.Shrink)
		}
		for c.reduction = blockSide; c.reduction > 1 && float64(c.reduction)*max(c.cellW, c.cellH) > c.shrink; {
			c.reduction /= 2
		}
		c.width, c.height = ceilDiv(h.Width*s.h, most.h*c.reduction), ceilDiv(height*s.v, most.v*c.reduction)
		c.extent = raster.Box{Y: float64(top), W: float64(c.width*c.reduction) * c.cellW, H: float64(c.height*c.reduction) * c.cellH}
		l.components = append(l.components, c)
	}
	return l
}
