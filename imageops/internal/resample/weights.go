package resample

import (
	"math"
	"sync"
)

const weightBits = 14 // The weights of one output sum to 1 << weightBits.

// axis maps in samples to out. Output i is centred at start + (i+0.5)*step; a negative step mirrors.
type axis struct {
	in, out     int
	start, step float64
	averaged    bool // See raster.Plane.
	rough       bool // Weights may be rounded to bytes.
}

// newAxis takes the offset and length of the wanted part as shares of the whole input.
func newAxis(in, out int, offset, length float64, mirror, averaged bool) axis {
	if mirror {
		offset, length = 1-offset, -length
	}
	return axis{in: in, out: out, start: offset * float64(in), step: length * float64(in) / float64(out), averaged: averaged}
}

// copies reports whether every output is simply one input.
func (a axis) copies() bool {
	const tolerance = 1e-9
	return !a.averaged && math.Abs(math.Abs(a.step)-1) < tolerance && math.Abs(a.start-math.Round(a.start)) < tolerance
}

// table says that output i blends taps inputs from first+starts[i] on, by weights[i*taps:].
// taps is even, so the last input may lie one past the end, with no weight.
type table struct {
	first, span int // The inputs in use.
	starts      []int32
	weights     []int16
	taps        int
	bytes       []int8 // The same weights for a kernel that multiplies bytes, or nil. See asBytes.
}

func newTable(a axis, filter shape) table {
	if a.rough && math.Abs(a.step) > 1 && 2*filter.reach <= mostByteTaps {
		t := roundedTable(a, filter, byteWeightBits)
		if t.bytes = t.asBytes(); t.bytes != nil {
			return t
		}
	}
	return roundedTable(a, filter, weightBits)
}

// roundedTable uses only the top bits of each weight.
func roundedTable(a axis, filter shape, bits int) table {
	inputs := min(int(2*filter.reach), a.in)
	t := table{starts: make([]int32, a.out), taps: inputs + inputs%2}
	t.weights = make([]int16, a.out*t.taps)
	window := func(i int) (first int, centre float64) {
		centre = min(max(a.start+(float64(i)+0.5)*a.step, 0), float64(a.in))
		return min(max(int(centre-filter.reach+0.5), 0), a.in-inputs), centre
	}
	one, _ := window(0)
	other, _ := window(a.out - 1)
	t.first = min(one, other)
	t.span = max(one, other) - t.first + t.taps

	sums, total, unused := make([]float32, inputs), 1<<bits, weightBits-bits
	for i := range a.out {
		first, centre := window(i)
		t.starts[i] = int32(first - t.first)
		filter.accumulate(sums, float64(first)+0.5-centre)
		// Rounding the running sum keeps the total exact, so flat areas stay flat.
		weights, scale, previous := t.weights[i*t.taps:][:inputs], float32(total)/sums[inputs-1], 0
		for j, partial := range sums {
			rounded := int(partial*scale+(1<<weightBits+0.5)) - 1<<weightBits
			weights[j], previous = int16((rounded-previous)<<unused), rounded
		}
	}
	return t
}

func (t table) slice(from, to int) table {
	t.starts, t.weights = t.starts[from:to], t.weights[from*t.taps:to*t.taps]
	if t.bytes != nil {
		t.bytes = t.bytes[from*t.taps : to*t.taps]
	}
	return t
}

// maxCachedBytes holds the tables for a dozen sizes of original.
const maxCachedBytes = 2 << 20

// tableCache remembers recent tables, since planes share them and cameras repeat their sizes.
type tableCache struct {
	mu     sync.Mutex
	tables map[axis]table
	bytes  int
}

func (c *tableCache) get(a axis, lanczos *curve) table {
	c.mu.Lock()
	t, ok := c.tables[a]
	c.mu.Unlock()
	if ok {
		return t
	}
	t = newTable(a, lanczos.lanczos(a))
	const entry = 256
	size := entry + 4*len(t.starts) + 2*len(t.weights) + len(t.bytes)
	if size > maxCachedBytes {
		return t
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables == nil || c.bytes+size > maxCachedBytes {
		c.tables, c.bytes = make(map[axis]table), 0
	}
	c.tables[a], c.bytes = t, c.bytes+size
	return t
}
