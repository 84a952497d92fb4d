package resample

import (
	"math"
	"slices"

	"github.com/disintegration/imaging"
)

const (
	radius     = 3
	weightBits = 14   // The weights of one output sum to 1 << weightBits.
	curveSteps = 2048 // Points per unit of distance.
)

// curve tabulates the filter, since computing its sines would cost as much as the resize.
type curve [radius*curveSteps + 1]float32

func newCurve() *curve {
	var c curve
	for i := range c {
		c[i] = float32(imaging.Lanczos.Kernel(float64(i) / curveSteps))
	}
	return &c
}

// at takes a distance in steps.
func (c *curve) at(distance float64) float64 {
	return float64(c[min(int(math.Abs(distance)+0.5), len(c)-1)])
}

// axis maps in samples to out. Output i is centred at start + (i+0.5)*step; a negative step mirrors.
type axis struct {
	in, out     int
	start, step float64
}

// newAxis takes the offset and length of the wanted part as shares of the whole input.
func newAxis(in, out int, offset, length float64, mirror bool) axis {
	if mirror {
		offset, length = 1-offset, -length
	}
	return axis{in, out, offset * float64(in), length * float64(in) / float64(out)}
}

// table says that output i blends taps inputs from starts[i] on, by weights[i*taps:].
// taps is even, so the last input may lie one past the end, with no weight.
type table struct {
	starts  []int32
	weights []int16
	taps    int
}

func (t *table) fill(c *curve, a axis) {
	stretch := max(math.Abs(a.step), 1)
	reach := radius * stretch
	if a.copies() {
		reach = 0.5
	}
	inputs := min(int(math.Ceil(2*reach)), a.in)
	t.taps = inputs + inputs%2
	t.starts, t.weights = resized(t.starts, a.out), resized(t.weights, a.out*t.taps)
	clear(t.weights)
	sums, pace := make([]float64, inputs), curveSteps/stretch
	for i := range a.out {
		centre := min(max(a.start+(float64(i)+0.5)*a.step, 0), float64(a.in))
		first := min(max(int(centre-reach+0.5), 0), a.in-inputs)
		t.starts[i] = int32(first) //nolint:gosec // The sides of a picture are limited.
		sum, distance := 0.0, (float64(first)+0.5-centre)*pace
		for j := range sums {
			sum += c.at(distance)
			sums[j] = sum
			distance += pace
		}
		// Rounding the running sum keeps the total exact, so flat areas stay flat.
		weights, scale, previous := t.weights[i*t.taps:][:inputs], (1<<weightBits)/sum, 0
		for j, partial := range sums {
			rounded := int(partial*scale+(1<<weightBits+0.5)) - 1<<weightBits
			weights[j], previous = int16(rounded-previous), rounded //nolint:gosec // No weight reaches 2.
		}
	}
}

// copies reports whether every output lies squarely on one input.
func (a axis) copies() bool {
	const tolerance = 1e-9
	return math.Abs(math.Abs(a.step)-1) < tolerance && math.Abs(a.start-math.Round(a.start)) < tolerance
}

// trim makes starts count from the first input in use, and returns that input and how many are used.
func (t *table) trim() (first, count int) {
	low, high := slices.Min(t.starts), slices.Max(t.starts)
	for i := range t.starts {
		t.starts[i] -= low
	}
	return int(low), int(high-low) + t.taps
}

func (t *table) slice(from, to int) table {
	return table{t.starts[from:to], t.weights[from*t.taps : to*t.taps], t.taps}
}
