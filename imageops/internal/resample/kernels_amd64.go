//go:build !purego

package resample

import "golang.org/x/sys/cpu"

//go:generate go run -C avo . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg resample

// Kernel names the inner loops in use, and reports whether they are vectorised.
func Kernel() (name string, fast bool) {
	if cpu.X86.HasAVX2 {
		return "AVX2", true
	}
	return "portable Go", false
}

func filter(dst []byte, dstStride int, src []byte, srcStride, width int, t table) {
	if !cpu.X86.HasAVX2 {
		filterGo(dst, dstStride, src, srcStride, width, t)
		return
	}
	// Assembly checks no bounds. Starts only rise or only fall, so the furthest is at one end.
	last := len(t.starts) - 1
	_ = src[(int(max(t.starts[0], t.starts[last]))+t.taps-1)*srcStride+width-1]
	_ = dst[last*dstStride+width-1]
	filterAVX2(&dst[0], dstStride, &src[0], srcStride, width, &t.starts[0], len(t.starts), &t.weights[0], t.taps)
}

func transpose(dst []byte, dstStride int, src []byte, srcStride, width, height int) {
	if !cpu.X86.HasAVX2 {
		transposeGo(dst, dstStride, src, srcStride, width, height)
		return
	}
	_, _ = src[(height-1)*srcStride+width-1], dst[(width-1)*dstStride+height-1]
	transposeAVX2(&dst[0], dstStride, &src[0], srcStride, width, height)
}
