//go:build cgo

package jpegcodec

import (
	"math"
	"slices"
)

// neededScans leaves out the scans that would not show in a version of that quality.
// Those are scans of detail finer than the version's pixels, and of last bits far below its own rounding.
func (l layout) neededScans(all *script, quality int) (needed []scan) {
	losses := make([]loss, len(l.components))
	for i, c := range l.components {
		losses[i] = loss{steps: all.tables[i], visible: c.visible()}
	}
	for _, s := range slices.Backward(all.scans) {
		shows := slices.ContainsFunc(s.components, func(c int) bool { return losses[c].without(s).total() > tolerance(quality) })
		for _, c := range s.components {
			if shows {
				losses[c].keep(s)
			} else {
				losses[c] = losses[c].without(s)
			}
		}
		if shows {
			needed = append(needed, s)
		}
	}
	slices.Reverse(needed)
	return needed
}

// tolerance is the mean squared error that skipping may add to a plane. It follows the square of the encoder's
// steps, up to their size at quality 80. At 0, which means lossless, nothing is skipped.
func tolerance(quality int) float64 {
	if quality == 0 {
		return -1
	}
	coarseness := min(float64(100-quality)/20, 1)
	return 0.5 * coarseness * coarseness
}

// visible gives, for each coefficient in zigzag order, the share of it that outlasts the shrink.
// A reduced decode ignores the higher frequencies altogether.
func (c component) visible() (shares [coefficients]float64) {
	share := func(frequency int, cell float64) float64 {
		if frequency >= blockSide/c.reduction {
			return 0
		}
		const leak = 0.1
		return min(max(blockSide*cell/max(c.shrink, 1)+0.5-float64(frequency), leak), 1)
	}
	k := 0
	for diagonal := range 2*blockSide - 1 {
		for i := max(diagonal-blockSide+1, 0); i <= min(diagonal, blockSide-1); i++ {
			across, down := i, diagonal-i
			if diagonal%2 == 1 {
				across, down = down, across
			}
			shares[k] = share(across, c.cellW) * share(down, c.cellH)
			k++
		}
	}
	shares[0] = 1
	return shares
}

// loss is what one component suffers from skipped scans, which are weighed from the last to the first.
type loss struct {
	steps   steps
	visible [coefficients]float64
	errors  [coefficients]float64
	refined [coefficients]bool // A later scan that is kept builds on the coefficient.
}

func (l *loss) keep(s scan) {
	for k := s.first; k <= s.last; k++ {
		l.refined[k] = true
	}
}

func (l loss) without(s scan) loss {
	// The lost bits hold a number below n, whose mean square this is.
	n := float64(int(1) << s.high)
	meanSquare := (n - 1) * (2*n - 1) / 6
	for k := s.first; k <= s.last; k++ {
		l.errors[k] = l.visible[k] * meanSquare * l.steps[k] * l.steps[k] / coefficients
		if l.refined[k] || s.high == 0 && l.visible[k] > 0 {
			l.errors[k] = math.Inf(1)
		}
	}
	return l
}

func (l loss) total() (sum float64) {
	for _, e := range l.errors {
		sum += e
	}
	return sum
}
