package resample

import (
	"math"

	"github.com/disintegration/imaging"
)

const (
	radius = 3
	// Beyond this distance Lanczos stays under 1% of its peak, and is not worth a pair of taps.
	usefulRadius = 2.75
	curveSteps   = 2048 // Points per unit of distance.
)

// averagingBlur is the share of the second derivative that restores what a decoder's averaging took.
const averagingBlur = 0.03

// shape is a filter, which is zero beyond reach.
type shape struct {
	reach float64
	// accumulate gives the running sum of the weights of consecutive inputs, from one at that distance in samples.
	accumulate func(sums []float32, distance float64)
}

// curve tabulates Lanczos-3, since computing its sines would cost as much as the resize.
type curve [radius*curveSteps + 1]struct {
	value float32
	bend  float32 // The second derivative.
}

func newCurve() *curve {
	var c curve
	const h = 1.0 / curveSteps
	f := imaging.Lanczos.Kernel
	for i := range len(c) - 1 {
		x := float64(i) * h
		c[i].value, c[i].bend = float32(f(x)), float32((f(x-h)-2*f(x)+f(x+h))/(h*h))
	}
	return &c
}

// lanczos is the filter for resizing along an axis.
func (c *curve) lanczos(a axis) shape {
	if a.copies() {
		return shape{0.5, func(sums []float32, _ float64) { sums[0] = 1 }}
	}
	stretch := max(math.Abs(a.step), 1)
	pace, boost := curveSteps/stretch, float32(0)
	if a.averaged {
		boost = float32(averagingBlur / (stretch * stretch))
	}
	return shape{math.Ceil(usefulRadius * stretch), func(sums []float32, distance float64) {
		const one = 1 << 32 // A point of the curve, in fixed point.
		at, step, sum := int64(distance*pace*one), int64(pace*one), float32(0)
		for i := range sums {
			point := c[min(uint64(max(at, -at)+one/2)/one, uint64(len(c)-1))]
			sum += point.value - boost*point.bend
			sums[i], at = sum, at+step
		}
	}}
}

func gaussian(sigma float64) shape {
	weights := []float64{1}
	for distance := 1.0; distance <= math.Ceil(3*sigma); distance++ {
		weights = append(weights, math.Exp(-distance*distance/(2*sigma*sigma)))
	}
	return shape{float64(len(weights)) - 0.5, func(sums []float32, distance float64) {
		sum := 0.0
		for i := range sums {
			if at := int(math.Abs(distance+float64(i)) + 0.5); at < len(weights) {
				sum += weights[at]
			}
			sums[i] = float32(sum)
		}
	}}
}
