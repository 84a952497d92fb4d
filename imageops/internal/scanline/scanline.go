// Package scanline holds the inner loops that work on one row of 8-bit samples.
// Each has a portable form, and on x86-64 an AVX2 form that gives the same bytes.
package scanline

import "math"

const weightBits = 13

// Weights are the terms of [Mix], in fixed point.
type Weights struct {
	a, b, c, _ int16
	offset     int32
}

// NewWeights takes three factors between -4 and 4, and an offset in levels.
func NewWeights(a, b, c, offset float64) Weights {
	fixed := func(n float64) int32 { return int32(math.Round(n * (1 << weightBits))) }
	return Weights{a: int16(fixed(a)), b: int16(fixed(b)), c: int16(fixed(c)), offset: fixed(offset + 0.5)}
}

// Mix sets dst to the weighted sum of three rows, rounded and clamped. dst may be one of them.
func Mix(dst, a, b, c []byte, w Weights) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for x := mixFast(dst, a, b, c, &w); x < len(dst); x++ {
		sum := int32(w.a)*int32(a[x]) + int32(w.b)*int32(b[x]) + int32(w.c)*int32(c[x]) + w.offset
		dst[x] = byte(min(max(sum>>weightBits, 0), 255))
	}
}

// Shift sets dst to src plus by, less 128, clamped. dst may be src.
func Shift(dst, src, by []byte) {
	src, by = src[:len(dst)], by[:len(dst)]
	for x := shiftFast(dst, src, by); x < len(dst); x++ {
		dst[x] = byte(min(max(int(src[x])+int(by[x])-128, 0), 255))
	}
}

// Premultiply scales a row by its alpha.
func Premultiply(row, alpha []byte) {
	alpha = alpha[:len(row)]
	for x := premultiplyFast(row, alpha); x < len(row); x++ {
		row[x] = Scale(row[x], alpha[x])
	}
}

// Scale is sample times share/255, rounded.
func Scale(sample, share byte) byte { return byte((uint32(sample)*uint32(share) + 128) * 257 >> 16) }

// Unpremultiply sets dst to src divided by its alpha. Clear pixels become black.
func Unpremultiply(dst, src, alpha []byte) {
	src, alpha = src[:len(dst)], alpha[:len(dst)]
	for x := unpremultiplyFast(dst, src, alpha); x < len(dst); x++ {
		dst[x] = Unscale(src[x], alpha[x])
	}
}

// Unscale undoes [Scale] as far as it can.
func Unscale(sample, share byte) byte {
	return byte((2*255*uint32(min(sample, share)) + uint32(share)) / (2 * uint32(max(share, 1))))
}

// Deinterleave spreads pixels of 3 or 4 bytes over as many rows.
func Deinterleave(rows [][]byte, src []byte) {
	step, done := len(rows), deinterleaveFast(rows, src)
	for c, row := range rows {
		for x := done; x < len(row); x++ {
			row[x] = src[x*step+c]
		}
	}
}

// Interleave gathers 3 or 4 rows into pixels of as many bytes.
func Interleave(dst []byte, rows [][]byte) {
	step, done := len(rows), interleaveFast(dst, rows)
	for c, row := range rows {
		for x := done; x < len(row); x++ {
			dst[x*step+c] = row[x]
		}
	}
}

// Halve sets dst to the means of the 2 by 2 cells of two rows, which hold 2*len(dst) samples.
func Halve(dst, upper, lower []byte) {
	upper, lower = upper[:2*len(dst)], lower[:2*len(dst)]
	for x := halveFast(dst, upper, lower); x < len(dst); x++ {
		dst[x] = byte((int(upper[2*x]) + int(upper[2*x+1]) + int(lower[2*x]) + int(lower[2*x+1]) + 2) >> 2)
	}
}

// Double fills dst with each sample of src twice.
func Double(dst, src []byte) {
	src = src[:(len(dst)+1)/2]
	for x := doubleFast(dst, src); x < len(dst); x++ {
		dst[x] = src[x/2]
	}
}

// Fill sets every sample of a row.
func Fill(row []byte, value byte) {
	if len(row) > 0 {
		row[0] = value
	}
	for n := 1; n < len(row); n *= 2 {
		copy(row[n:], row[:n])
	}
}

// Lookup sets dst to what table holds for each sample of src.
func Lookup(dst, src []byte, table *[256]byte) {
	for x, sample := range src[:len(dst)] {
		dst[x] = table[sample]
	}
}
