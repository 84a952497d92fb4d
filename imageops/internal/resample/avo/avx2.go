package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// filterRows generates the loops of a filter. For each 32 samples of an output, blend is given the address
// of their first input, and returns them.
func filterRows(blend func(row, srcStride, weights, taps reg.Register) reg.VecVirtual, weightBytes uint8) {
	dst, dstStride, src, srcStride := param("dst"), param("dstStride"), param("src"), param("srcStride")
	width, starts, outputs, weights, taps := param("width"), param("starts"), param("outputs"), param("weights"), param("taps")

	Label("output")
	first, x := GP64(), GP64()
	MOVLQSX(Mem{Base: starts}, first)
	IMULQ(srcStride, first)
	ADDQ(src, first)
	XORQ(x, x)

	Label("block")
	row := GP64()
	LEAQ(Mem{Base: first, Index: x, Scale: 1}, row)
	VMOVDQU(blend(row, srcStride, weights, taps), Mem{Base: dst, Index: x, Scale: 1})
	ADDQ(Imm(32), x)
	CMPQ(x, width)
	JLT(LabelRef("block"))

	ADDQ(dstStride, dst)
	ADDQ(Imm(4), starts)
	LEAQ(Mem{Base: weights, Index: taps, Scale: weightBytes}, weights)
	DECQ(outputs)
	JNZ(LabelRef("output"))
	VZEROUPPER()
	RET()
}

// filter interleaves two rows as words, so that VPMADDWD applies two taps.
func filter() {
	TEXT("filterAVX2", NOSPLIT, filterSignature)
	Pragma("noescape")
	zero, half := repeated(0), repeated(1<<(weightBits-1))
	filterRows(func(row, srcStride, weights, taps reg.Register) reg.VecVirtual {
		sums := []reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
		for _, sum := range sums {
			VMOVDQA(half, sum)
		}
		tap := GP64()
		XORQ(tap, tap)

		Label("pair")
		pair, upper, lower, low, high := YMM(), YMM(), YMM(), YMM(), YMM()
		VPBROADCASTD(Mem{Base: weights, Index: tap, Scale: 2}, pair)
		VMOVDQU(Mem{Base: row}, upper)
		VMOVDQU(Mem{Base: row, Index: srcStride, Scale: 1}, lower)
		VPUNPCKLBW(lower, upper, low)
		VPUNPCKHBW(lower, upper, high)
		for i, sum := range sums {
			words := YMM()
			[]func(...Op){VPUNPCKLBW, VPUNPCKHBW}[i%2](zero, []Op{low, high}[i/2], words)
			VPMADDWD(pair, words, words)
			VPADDD(words, sum, sum)
		}
		LEAQ(Mem{Base: row, Index: srcStride, Scale: 2}, row)
		ADDQ(Imm(2), tap)
		CMPQ(tap, taps)
		JLT(LabelRef("pair"))
		prefetchBelow(row, srcStride)

		for _, sum := range sums {
			VPSRAD(Imm(weightBits), sum, sum)
		}
		VPACKSSDW(sums[1], sums[0], sums[0])
		VPACKSSDW(sums[3], sums[2], sums[2])
		VPACKUSWB(sums[2], sums[0], sums[0])
		return sums[0]
	}, 2)
}

// filterBytes interleaves a row from each half of the taps, so that VPMADDUBSW applies both.
// Sums are held as their distance from mid-grey, which lets them overshoot either way in a signed word.
func filterBytes() {
	TEXT("filterBytesAVX2", NOSPLIT, filterBytesSignature)
	Pragma("noescape")
	const start = 1<<16 - 128<<byteWeightBits + 1<<(byteWeightBits-1)
	black, midGrey := repeated(start<<16|start), repeated(0x80808080)
	across := param("taps")
	SHRQ(Imm(1), across)
	IMULQ(param("srcStride"), across)
	filterRows(func(row, srcStride, weights, taps reg.Register) reg.VecVirtual {
		sums := []reg.VecVirtual{YMM(), YMM()}
		for _, sum := range sums {
			VMOVDQA(black, sum)
		}
		tap := GP64()
		XORQ(tap, tap)

		Label("pair")
		pair, upper, lower := YMM(), YMM(), YMM()
		VPBROADCASTW(Mem{Base: weights, Index: tap, Scale: 1}, pair)
		VMOVDQU(Mem{Base: row}, upper)
		VMOVDQU(Mem{Base: row, Index: across, Scale: 1}, lower)
		for i, sum := range sums {
			both := YMM()
			[]func(...Op){VPUNPCKLBW, VPUNPCKHBW}[i](lower, upper, both)
			VPMADDUBSW(pair, both, both)
			VPADDW(both, sum, sum)
		}
		ADDQ(srcStride, row)
		ADDQ(Imm(2), tap)
		CMPQ(tap, taps)
		JLT(LabelRef("pair"))
		ADDQ(across, row)
		prefetchBelow(row, srcStride)

		for _, sum := range sums {
			VPSRAW(Imm(byteWeightBits), sum, sum)
		}
		VPACKSSWB(sums[1], sums[0], sums[0])
		VPXOR(midGrey, sums[0], sums[0])
		return sums[0]
	}, 1)
}

// repeated is a register full of one double word.
func repeated(value uint32) reg.VecVirtual {
	scalar, vector := GP32(), YMM()
	MOVL(U32(value), scalar)
	VMOVD(scalar, vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}

// transpose works on tiles of 16 by 16, with rows i and i+8 in the two lanes of a register.
func transpose() {
	TEXT("transposeAVX2", NOSPLIT, transposeSignature)
	Pragma("noescape")
	dst, dstStride, src, srcStride := param("dst"), param("dstStride"), param("src"), param("srcStride")
	width, height := param("width"), param("height")

	Label("band")
	out, x := copyOf(dst), GP64()
	XORQ(x, x)

	Label("tile")
	in := GP64()
	LEAQ(Mem{Base: src, Index: x, Scale: 1}, in)
	// Named registers, since avo would also pick those that only AVX-512 has.
	rows := []reg.VecPhysical{reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7}
	next := []reg.VecPhysical{reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15}
	for i := range rows {
		VMOVDQU(Mem{Base: in}, rows[i].AsX())
		VINSERTI128(Imm(1), Mem{Base: in, Index: srcStride, Scale: 8}, rows[i], rows[i])
		ADDQ(srcStride, in)
	}
	// Three perfect shuffles leave two columns of eight rows in each lane.
	for range 3 {
		for i := range 4 {
			VPUNPCKLBW(rows[i+4], rows[i], next[2*i])
			VPUNPCKHBW(rows[i+4], rows[i], next[2*i+1])
		}
		rows, next = next, rows
	}
	for _, columns := range rows {
		VPERMQ(Imm(0b11_01_10_00), columns, columns)
		VMOVDQU(columns.AsX(), Mem{Base: out})
		VEXTRACTI128(Imm(1), columns, Mem{Base: out, Index: dstStride, Scale: 1})
		LEAQ(Mem{Base: out, Index: dstStride, Scale: 2}, out)
	}
	ADDQ(Imm(16), x)
	CMPQ(x, width)
	JLT(LabelRef("tile"))

	ADDQ(Imm(16), dst)
	LEAQ(Mem{Base: src, Index: srcStride, Scale: 8}, src)
	LEAQ(Mem{Base: src, Index: srcStride, Scale: 8}, src)
	SUBQ(Imm(16), height)
	JGT(LabelRef("band"))
	VZEROUPPER()
	RET()
}
