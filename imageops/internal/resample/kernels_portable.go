//go:build !amd64 || purego

package resample

// Kernel names the inner loops in use, and reports whether they are vectorised.
func Kernel() (name string, fast bool) { return "portable Go", false }

func filter(dst []byte, dstStride int, src []byte, srcStride, width int, t table) {
	filterGo(dst, dstStride, src, srcStride, width, t)
}

func transpose(dst []byte, dstStride int, src []byte, srcStride, width, height int) {
	transposeGo(dst, dstStride, src, srcStride, width, height)
}
