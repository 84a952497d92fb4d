//go:build !purego

package resample

// Every 64-bit Arm processor has NEON.
func vectorised() []kernels { return []kernels{checked("NEON", filterNEON, transposeNEON)} }

//go:noescape
func filterNEON(dst *byte, dstStride int, src *byte, srcStride, width int, starts *int32, outputs int, weights *int16, taps int)

//go:noescape
func transposeNEON(dst *byte, dstStride int, src *byte, srcStride, width, height int)
