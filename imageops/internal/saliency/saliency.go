// Package saliency guesses where the subject of a picture is, from detail, unusual colour and skin tones.
package saliency

import (
	"image"
	"image/color"
	"math"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Side is about how many pixels a side New needs.
const Side = 80

// Map holds the interest of each pixel of a small picture.
type Map struct {
	width, height int
	interest      []float64
}

type pixel struct{ y, cb, cr, opacity float64 }

// New rates each pixel. Transparent ones have no interest.
func New(img *image.NRGBA) *Map {
	m := &Map{width: img.Rect.Dx(), height: img.Rect.Dy()}
	pixels := make([]pixel, m.width*m.height)
	var sum pixel
	for i := range pixels {
		c := img.NRGBAAt(i%m.width, i/m.width)
		y, cb, cr := color.RGBToYCbCr(c.R, c.G, c.B)
		p := pixel{float64(y), float64(cb) - 128, float64(cr) - 128, float64(c.A) / 255}
		pixels[i], sum = p, pixel{sum.y + p.y*p.opacity, sum.cb + p.cb*p.opacity, sum.cr + p.cr*p.opacity, sum.opacity + p.opacity}
	}
	n := max(sum.opacity, 1)
	mean := pixel{sum.y / n, sum.cb / n, sum.cr / n, 1}
	for i, p := range pixels {
		x, y := i%m.width, i/m.width
		detail := contrast(pixels[y*m.width+max(x-1, 0)], pixels[y*m.width+min(x+1, m.width-1)]) +
			contrast(pixels[max(y-1, 0)*m.width+x], pixels[min(y+1, m.height-1)*m.width+x])
		unusual := math.Abs(p.y-mean.y)/8 + math.Hypot(p.cb-mean.cb, p.cr-mean.cr)
		// Sand and wood have the tones of skin, so these count only where they stand out.
		score := p.opacity * (min(detail, 120)/2 + unusual*(1+2*skin(p)) + 25*skin(p))
		m.interest = append(m.interest, score*score)
	}
	return m
}

func contrast(a, b pixel) float64 {
	return math.Abs(a.y-b.y) + math.Abs(a.cb-b.cb) + math.Abs(a.cr-b.cr) + 128*math.Abs(a.opacity-b.opacity)
}

// skin is 1 in the middle of the chroma that skin of any shade has, and 0 outside it.
func skin(p pixel) float64 {
	if p.y < 40 || p.y > 240 {
		return 0
	}
	return max(1-math.Hypot((p.cb+18)/20, (p.cr-24)/16), 0)
}

// Slide says how far to move a centred window within room, along the axis that has space, to hold the most
// interest. Interest near its middle counts for more, so a subject is not left at the edge.
func (m *Map) Slide(window, room raster.Box) (dx, dy float64) {
	across := room.W-window.W > room.H-window.H
	profile := make([]float64, max(m.width, m.height))
	for i, interest := range m.interest {
		x, y := i%m.width, i/m.width
		if (raster.Box{X: float64(x), Y: float64(y), W: 1, H: 1}).Intersect(room).Empty() {
			continue
		}
		if across {
			profile[x] += interest
		} else {
			profile[y] += interest
		}
	}
	if across {
		return bestShift(profile, window.X, window.W, (room.W-window.W)/2), 0
	}
	return 0, bestShift(profile, window.Y, window.H, (room.H-window.H)/2)
}

// bestShift works outwards, and moves only for a clear gain, so an even picture stays centred.
func bestShift(profile []float64, start, length, reach float64) (best float64) {
	const steps, pullToCentre = 32, 0.1
	most := 0.0
	for step := range 2*steps + 1 {
		share := float64((step+1)/2*(1-step%2*2)) / steps
		held := 0.0
		for i, interest := range profile {
			if offCentre := math.Abs(float64(i)+0.5-start-share*reach-length/2) / (length / 2); offCentre < 1 {
				held += interest * (1 - offCentre*offCentre*offCentre)
			}
		}
		if held *= 1 - pullToCentre*math.Abs(share); held > most {
			most, best = held, share*reach
		}
	}
	return best
}
