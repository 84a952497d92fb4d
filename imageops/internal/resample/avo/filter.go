package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// filterArgs holds the arguments that every filter takes.
type filterArgs struct {
	dst, dstStride, src, srcStride, width, starts, outputs, weights, taps reg.Register
}

func loadFilterArgs() filterArgs {
	return filterArgs{
		param("dst"), param("dstStride"), param("src"), param("srcStride"),
		param("width"), param("starts"), param("outputs"), param("weights"), param("taps"),
	}
}

// eachOutput generates the outer loop and the return. fill writes one row of dst, from column x on.
// It is given the address of the first row to blend.
func (a filterArgs) eachOutput(weightBytes uint8, fill func(first, x reg.Register)) {
	Label("output")
	first, x := GP64(), GP64()
	MOVLQSX(Mem{Base: a.starts}, first)
	IMULQ(a.srcStride, first)
	ADDQ(a.src, first)
	XORQ(x, x)
	fill(first, x)

	ADDQ(a.dstStride, a.dst)
	ADDQ(Imm(4), a.starts)
	LEAQ(Mem{Base: a.weights, Index: a.taps, Scale: weightBytes}, a.weights)
	DECQ(a.outputs)
	JNZ(LabelRef("output"))
	VZEROUPPER()
	RET()
}

// wordOps is what differs between the sizes of register.
type wordOps struct {
	vector      func() reg.VecVirtual
	load        func(from Mem, to reg.VecVirtual)
	multiplyAdd func(pair, words, sum reg.VecVirtual) // It may overwrite words.
}

// blendWords adds every tap to four sums, counting in tap, and returns the sums as samples.
// Two rows are interleaved as words, so that one multiplication applies two taps.
func (a filterArgs) blendWords(ops wordOps, row, tap, zero reg.Register, sums []reg.VecVirtual) reg.VecVirtual {
	XORQ(tap, tap)

	Label("pair")
	pair, upper, lower, low, high := ops.vector(), ops.vector(), ops.vector(), ops.vector(), ops.vector()
	VPBROADCASTD(Mem{Base: a.weights, Index: tap, Scale: 2}, pair)
	ops.load(Mem{Base: row}, upper)
	ops.load(Mem{Base: row, Index: a.srcStride, Scale: 1}, lower)
	VPUNPCKLBW(lower, upper, low)
	VPUNPCKHBW(lower, upper, high)
	for i, sum := range sums {
		words := ops.vector()
		[]func(...Op){VPUNPCKLBW, VPUNPCKHBW}[i%2](zero, []Op{low, high}[i/2], words)
		ops.multiplyAdd(pair, words, sum)
	}
	LEAQ(Mem{Base: row, Index: a.srcStride, Scale: 2}, row)
	ADDQ(Imm(2), tap)
	CMPQ(tap, a.taps)
	JLT(LabelRef("pair"))
	prefetchBelow(row, a.srcStride)

	for _, sum := range sums {
		VPSRAD(Imm(weightBits), sum, sum)
	}
	VPACKSSDW(sums[1], sums[0], sums[0])
	VPACKSSDW(sums[3], sums[2], sums[2])
	VPACKUSWB(sums[2], sums[0], sums[0])
	return sums[0]
}
