package scanline

// Predictor is one of PNG's ways to guess a byte from its neighbours, with PNG's number for it.
type Predictor byte

// The predictors.
const (
	None Predictor = iota
	Left
	Above
	Average
	Paeth
)

// Restore sets dst to the residuals in src plus their predictions, for pixels of up to 8 bytes.
// above is the restored row before it. No two of the rows may overlap.
func Restore(dst, src, above []byte, pixel int, p Predictor) {
	src, above = src[:len(dst)], above[:len(dst)]
	if p == None {
		copy(dst, src)
		return
	}
	x := restoreFast(dst, src, above, pixel, p)
	for ; x < min(pixel, len(dst)); x++ {
		dst[x] = src[x] + p.guess(0, above[x], 0)
	}
	for ; x < len(dst); x++ {
		dst[x] = src[x] + p.guess(dst[x-pixel], above[x], above[x-pixel])
	}
}

// PaethResiduals is the inverse of [Restore] with [Paeth].
func PaethResiduals(dst, src, above []byte, pixel int) {
	src, above = src[:len(dst)], above[:len(dst)]
	for x := range pixel {
		dst[x] = src[x] - above[x]
	}
	for x := pixel + paethResidualsFast(dst, src, above, pixel); x < len(dst); x++ {
		dst[x] = src[x] - Paeth.guess(src[x-pixel], above[x], above[x-pixel])
	}
}

func (p Predictor) guess(left, above, corner byte) byte {
	a, b, c := int(left), int(above), int(corner)
	switch p {
	case Left:
		return left
	case Above:
		return above
	case Average:
		return byte((a + b) / 2)
	default:
		// The neighbour nearest to a+b-c, found with two comparisons.
		threshold, low, high := 3*c-a-b, min(a, b), max(a, b)
		if high <= threshold {
			c = low
		}
		if threshold <= low {
			c = high
		}
		return byte(c)
	}
}
