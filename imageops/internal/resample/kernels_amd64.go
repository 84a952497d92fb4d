//go:build !purego

package resample

import "golang.org/x/sys/cpu"

//go:generate go run -C avo . -out ../avx_amd64.s -stubs ../avx_amd64.go -pkg resample

func vectorised() (sets []kernels) {
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI {
		sets = append(sets, withBytes(checked("AVX-512", filterAVX512, transposeAVX512)))
	}
	if cpu.X86.HasAVX2 {
		sets = append(sets, withBytes(checked("AVX2", filterAVX2, transposeAVX2)))
	}
	return sets
}

// withBytes sends the tables that allow it to the filter that multiplies bytes.
func withBytes(k kernels) kernels {
	words := k.filter
	k.filter = func(dst []byte, dstStride int, src []byte, srcStride, width int, t table) {
		if t.bytes == nil {
			words(dst, dstStride, src, srcStride, width, t)
			return
		}
		t.checkBounds(dst, dstStride, src, srcStride, width)
		filterBytesAVX2(&dst[0], dstStride, &src[0], srcStride, width, &t.starts[0], len(t.starts), &t.bytes[0], t.taps)
	}
	return k
}
