package resample

import "math"

// x86 multiplies bytes twice as fast as words. A table whose weights are rounded to bytes is still an ordinary
// table, from which every kernel makes the same picture; one of them only gets there sooner.
const (
	byteWeightBits = 7
	// mostByteTaps is reached at a shrink of about four. Beyond that, weights are too small to round so far.
	mostByteTaps = 24

	// A kernel sums in 16 bits. These limits, in which 1 << byteWeightBits is a whole, keep any picture within them.
	mostOfPair     = 128 // Two products are added with saturation.
	mostOfPositive = 191 // The total is held as its distance from mid-grey.
)

// asBytes takes a table that was rounded to byteWeightBits, and gives nil if its sums could overflow.
// Each tap of the first half is followed by its fellow in the second, so that a large weight meets a small one.
func (t table) asBytes() []int8 {
	const unused = weightBits - byteWeightBits
	bytes, half := make([]int8, len(t.weights)), t.taps/2
	for at := 0; at < len(bytes); at += t.taps {
		weights, out, positive := t.weights[at:][:t.taps], bytes[at:][:t.taps], 0
		for j := range half {
			a, b := int(weights[j])>>unused, int(weights[half+j])>>unused
			pair := max(a, 0) + max(b, 0)
			if positive += pair; max(a, b) > math.MaxInt8 || pair > mostOfPair || positive > mostOfPositive {
				return nil
			}
			out[2*j], out[2*j+1] = int8(a), int8(b)
		}
	}
	return bytes
}
