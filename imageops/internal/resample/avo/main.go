// Command avo generates the resampler's AVX2 and AVX-512 inner loops. Run it through go generate.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	weightBits     = 14
	byteWeightBits = 7

	filterSignature      = "func(dst *byte, dstStride int, src *byte, srcStride, width int, starts *int32, outputs int, weights *int16, taps int)"
	filterBytesSignature = "func(dst *byte, dstStride int, src *byte, srcStride, width int, starts *int32, outputs int, weights *int8, taps int)"
	transposeSignature   = "func(dst *byte, dstStride int, src *byte, srcStride, width, height int)"
)

func main() {
	ConstraintExpr("!purego")
	filter()
	filterBytes()
	transpose()
	filter512()
	transpose512()
	Generate()
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

func copyOf(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// prefetchBelow asks for the two rows that the next output adds. The processor does not foresee them.
func prefetchBelow(row, stride reg.Register) {
	PREFETCHT0(Mem{Base: row})
	PREFETCHT0(Mem{Base: row, Index: stride, Scale: 1})
}
