//go:build (amd64 || arm64) && !purego

package resample

type (
	filterAssembly    func(dst *byte, dstStride int, src *byte, srcStride, width int, starts *int32, outputs int, weights *int16, taps int)
	transposeAssembly func(dst *byte, dstStride int, src *byte, srcStride, width, height int)
)

// checked adds the bounds checks that assembly lacks.
func checked(name string, filter filterAssembly, transpose transposeAssembly) kernels {
	return kernels{
		name: name,
		filter: func(dst []byte, dstStride int, src []byte, srcStride, width int, t table) {
			t.checkBounds(dst, dstStride, src, srcStride, width)
			filter(&dst[0], dstStride, &src[0], srcStride, width, &t.starts[0], len(t.starts), &t.weights[0], t.taps)
		},
		transpose: func(dst []byte, dstStride int, src []byte, srcStride, width, height int) {
			_, _ = src[(height-1)*srcStride+width-1], dst[(width-1)*dstStride+height-1]
			transpose(&dst[0], dstStride, &src[0], srcStride, width, height)
		},
	}
}

func (t table) checkBounds(dst []byte, dstStride int, src []byte, srcStride, width int) {
	// Starts only rise or only fall, so the furthest is at one end.
	last := len(t.starts) - 1
	_ = src[(int(max(t.starts[0], t.starts[last]))+t.taps-1)*srcStride+width-1]
	_ = dst[last*dstStride+width-1]
}
