//go:build !purego

package scanline

import "golang.org/x/sys/cpu"

// Each function here does as much of a row as suits the assembly, and returns how much that was.

// whole rounds n down to a multiple of step, and to nothing without AVX2.
func whole(n, step int) int {
	if !cpu.X86.HasAVX2 || n < 0 {
		return 0
	}
	return n / step * step
}

// mixFast does the end of the row first and aside, since it overlaps the rest and dst may be one of the sources.
func mixFast(dst, a, b, c []byte, w *Weights) int {
	var end [32]byte
	n, last := whole(len(dst), len(end)), len(dst)-len(end)
	if n == 0 {
		return 0
	}
	mixAVX2(&end[0], &a[last], &b[last], &c[last], len(end), w)
	mixAVX2(&dst[0], &a[0], &b[0], &c[0], n, w)
	*(*[len(end)]byte)(dst[last:]) = end
	return len(dst)
}

func shiftFast(dst, src, by []byte) int {
	n := whole(len(dst), 16)
	if n > 0 {
		shiftAVX2(&dst[0], &src[0], &by[0], n)
	}
	return n
}

func premultiplyFast(row, alpha []byte) int {
	n := whole(len(row), 32)
	if n > 0 {
		premultiplyAVX2(&row[0], &alpha[0], n)
	}
	return n
}

func unpremultiplyFast(dst, src, alpha []byte) int {
	n := whole(len(dst), 8)
	if n > 0 {
		unpremultiplyAVX2(&dst[0], &src[0], &alpha[0], n)
	}
	return n
}

// wholePixels keeps two pixels back where they have 3 bytes, since four of them are moved as 16 bytes.
func wholePixels(pixels []byte, rows [][]byte) (n int, starts [4]*byte) {
	n = whole(len(rows[0])-2*(4-len(rows)), 16)
	if n == 0 {
		return 0, starts
	}
	_ = pixels[len(rows[0])*len(rows)-1]
	for c := range starts {
		starts[c] = &rows[c%len(rows)][:n][0]
	}
	return n, starts
}

func deinterleaveFast(rows [][]byte, src []byte) int {
	n, starts := wholePixels(src, rows)
	if n > 0 {
		order := [16]byte{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}
		if len(rows) == 3 {
			order = [16]byte{0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11, 0, 3, 6, 9}
		}
		deinterleaveAVX2(&starts, &src[0], n, 4*len(rows), &order)
	}
	return n
}

func interleaveFast(dst []byte, rows [][]byte) int {
	n, starts := wholePixels(dst, rows)
	if n > 0 {
		order := [16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
		if len(rows) == 3 {
			order = [16]byte{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14}
		}
		interleaveAVX2(&starts, &dst[0], n, 4*len(rows), &order)
	}
	return n
}

func halveFast(dst, upper, lower []byte) int {
	n := whole(len(dst), 16)
	if n > 0 {
		halveAVX2(&dst[0], &upper[0], &lower[0], n)
	}
	return n
}

func doubleFast(dst, src []byte) int {
	n := whole(len(dst), 32)
	if n > 0 {
		doubleAVX2(&dst[0], &src[0], n)
	}
	return n
}

func restoreFast(dst, src, above []byte, pixel int, p Predictor) int {
	n := whole(len(dst)-8, pixel) // A pixel is moved as 8 bytes.
	if p == Above {
		n = whole(len(dst), 32)
	}
	if n > 0 {
		restoreAVX2(&dst[0], &src[0], &above[0], n, pixel, int(p))
	}
	return n
}

func paethResidualsFast(dst, src, above []byte, pixel int) int {
	n := whole(len(dst)-pixel, 16)
	if n > 0 {
		paethResidualsAVX2(&dst[pixel], &src[0], &above[0], n, pixel)
	}
	return n
}

//go:noescape
func mixAVX2(dst, a, b, c *byte, n int, w *Weights)

//go:noescape
func shiftAVX2(dst, src, by *byte, n int)

//go:noescape
func premultiplyAVX2(row, alpha *byte, n int)

//go:noescape
func unpremultiplyAVX2(dst, src, alpha *byte, n int)

//go:noescape
func deinterleaveAVX2(rows *[4]*byte, pixels *byte, n, step int, order *[16]byte)

//go:noescape
func interleaveAVX2(rows *[4]*byte, pixels *byte, n, step int, order *[16]byte)

//go:noescape
func halveAVX2(dst, upper, lower *byte, n int)

//go:noescape
func doubleAVX2(dst, src *byte, n int)

//go:noescape
func restoreAVX2(dst, src, above *byte, n, pixel, predictor int)

//go:noescape
func paethResidualsAVX2(dst, src, above *byte, n, pixel int)
