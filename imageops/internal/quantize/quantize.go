// Package quantize reduces a picture to a palette, transparency included.
//
// Pixels are counted into bins, and the group of bins with the largest error is split at its mean until
// there are enough groups. A picture with few enough colours keeps them exactly.
package quantize

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"github.com/reprint/reprint/imageops/internal/raster"
)

const (
	maxBins  = 1 << 14
	slotBits = 16
)

// Memory bounds what a Quantizer allocates for pictures of that many pixels.
func Memory(pixels int64) int64 { return 6<<20 + 4*pixels }

// Quantizer reuses its tables from one picture to the next. The zero value is ready.
type Quantizer struct {
	slots [1 << slotBits]uint16 // A hash table of bins, numbered from 1.
	bins  []bin
	binOf []uint16 // For each pixel.
}

// bin gathers pixels that agree in their high bits.
type bin struct {
	key   uint32
	count int64
	sum   [4]int64 // Of straight red, green, blue and alpha.
}

// point is a bin's mean colour, premultiplied so that faint pixels count for little.
type point struct {
	at     [4]float32
	weight float32
	bin    uint16
}

// Reduce gives a picture of at most n colours, from 2 to 256. Clear pixels, which must be all zero,
// get index 0, and translucent colours come next.
func (q *Quantizer) Reduce(img *image.NRGBA, n int, arena *raster.Arena) *image.Paletted {
	size := img.Rect.Size()
	q.binOf = slices.Grow(q.binOf[:0], size.X*size.Y)[:size.X*size.Y]
	for _, dropped := range []int{0, 2, 3, 4, 5} {
		if q.count(img, dropped) {
			break
		}
	}
	groups := q.split(n)
	out := &image.Paletted{Pix: arena.Bytes(len(q.binOf)), Stride: size.X, Rect: img.Rect}
	var indexOf [maxBins]byte
	for i, g := range groups {
		out.Palette = append(out.Palette, g.colour)
		for _, p := range g.points {
			indexOf[p.bin] = byte(i)
		}
	}
	for i, b := range q.binOf {
		out.Pix[i] = indexOf[b%maxBins]
	}
	return out
}

// count fills the bins, ignoring that many low bits of each channel. It reports whether they sufficed.
func (q *Quantizer) count(img *image.NRGBA, dropped int) bool {
	clear(q.slots[:])
	q.bins = q.bins[:0]
	mask, width := uint32(0xff<<dropped&0xff)*0x01010101, img.Rect.Dx()
	for y := range img.Rect.Dy() {
		row, binOf := img.Pix[y*img.Stride:][:4*width], q.binOf[y*width:][:width]
		for x := 0; x < width; {
			pixel, start := binary.LittleEndian.Uint32(row[4*x:]), x
			index, ok := q.find(keyOf(pixel, mask))
			if !ok {
				return false
			}
			for ; x < width && binary.LittleEndian.Uint32(row[4*x:]) == pixel; x++ {
				binOf[x] = index
			}
			b, run := &q.bins[index], int64(x-start)
			b.count += run
			b.sum[0] += run * int64(byte(pixel))
			b.sum[1] += run * int64(byte(pixel>>8))
			b.sum[2] += run * int64(byte(pixel>>16))
			b.sum[3] += run * int64(pixel>>24)
		}
	}
	return true
}

// keyOf keeps clear and opaque pixels apart from nearly clear and nearly opaque ones.
func keyOf(pixel, mask uint32) uint32 {
	if alpha := pixel >> 24; alpha == 255 || alpha == 0 {
		return pixel & (mask | 0xff<<24)
	}
	return pixel&mask | ^mask&(1<<24)
}

func (q *Quantizer) find(key uint32) (index uint16, ok bool) {
	for slot := uint16(key * 0x9e3779b1 >> (32 - slotBits)); ; slot++ {
		switch number := q.slots[slot]; {
		case number == 0 && len(q.bins) == maxBins:
			return 0, false
		case number == 0:
			q.bins = append(q.bins, bin{key: key})
			q.slots[slot] = uint16(len(q.bins))
			return uint16(len(q.bins) - 1), true
		case q.bins[number-1].key == key:
			return number - 1, true
		}
	}
}

// group is the points that share a colour of the palette.
type group struct {
	points []point
	axis   int     // The channel in which they vary most.
	mean   float32 // In that channel.
	spread float64 // The squared error in that channel.
	colour color.NRGBA
}

func (q *Quantizer) split(n int) []group {
	var classes [3][]point // Clear, translucent and opaque.
	for i, b := range q.bins {
		p, class := point{weight: float32(b.count), bin: uint16(i)}, 1
		switch b.key >> 24 {
		case 0:
			class = 0
		case 255:
			class = 2
		}
		p.at[3] = float32(b.sum[3]) / p.weight
		for c := range 3 {
			p.at[c] = float32(b.sum[c]) / p.weight * p.at[3] / 255
		}
		classes[class] = append(classes[class], p)
	}
	if n < len(classes) {
		classes[1], classes[2] = nil, append(classes[2], classes[1]...)
	}
	var groups []group
	for _, points := range classes {
		if len(points) > 0 {
			groups = append(groups, newGroup(points))
		}
	}
	for len(groups) < n {
		worst := &groups[0]
		for i := range groups {
			if groups[i].spread > worst.spread {
				worst = &groups[i]
			}
		}
		if worst.spread == 0 {
			break
		}
		if below := worst.partition(); below == 0 || below == len(worst.points) {
			worst.spread = 0
		} else {
			upper := newGroup(worst.points[below:])
			*worst = newGroup(worst.points[:below])
			groups = append(groups, upper)
		}
	}
	for i := range groups {
		groups[i].colour = q.colourOf(groups[i].points)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.colour.A, b.colour.A) })
	return groups
}

func newGroup(points []point) group {
	g := group{points: points}
	if len(points) == 1 {
		return g
	}
	var weight float64
	var sum, squares [4]float64
	for i := range points {
		w := float64(points[i].weight)
		weight += w
		for c, v := range &points[i].at {
			sum[c] += w * float64(v)
			squares[c] += w * float64(v) * float64(v)
		}
	}
	// The eye minds an error in green most, and in blue least.
	for c, importance := range [4]float64{3, 4, 2, 4} {
		if spread := importance * (squares[c] - sum[c]*sum[c]/weight); spread > g.spread {
			g.axis, g.mean, g.spread = c, float32(sum[c]/weight), spread
		}
	}
	return g
}

// partition moves the points below the mean to the front, and counts them.
func (g *group) partition() (below int) {
	for i := range g.points {
		if g.points[i].at[g.axis] < g.mean {
			g.points[i], g.points[below] = g.points[below], g.points[i]
			below++
		}
	}
	return below
}

// colourOf is the mean, unless one bin holds most of the pixels: a flat background must keep its colour.
func (q *Quantizer) colourOf(points []point) color.NRGBA {
	var all, largest bin
	for _, p := range points {
		b := q.bins[p.bin]
		if all.count += b.count; b.count > largest.count {
			largest = b
		}
		for c, sum := range b.sum {
			all.sum[c] += sum
		}
	}
	if 2*largest.count > all.count {
		all = largest
	}
	mean := func(c int) byte { return byte((all.sum[c] + all.count/2) / all.count) }
	return color.NRGBA{mean(0), mean(1), mean(2), mean(3)}
}
