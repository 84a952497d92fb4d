package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// filterRows generates the loops of a filter. For each 32 samples of an output, blend is given the address
// of their first input, and returns them.
func filterRows(weightBytes uint8, blend func(a filterArgs, row reg.Register) reg.VecVirtual) {
	a := loadFilterArgs()
	a.eachOutput(weightBytes, func(first, x reg.Register) {
		Label("block")
		row := GP64()
		LEAQ(Mem{Base: first, Index: x, Scale: 1}, row)
		VMOVDQU(blend(a, row), Mem{Base: a.dst, Index: x, Scale: 1})
		ADDQ(Imm(32), x)
		CMPQ(x, a.width)
		JLT(LabelRef("block"))
	})
}

func filter() {
	TEXT("filterAVX2", NOSPLIT, filterSignature)
	Pragma("noescape")
	zero, half := repeated(0), repeated(1<<(weightBits-1))
	ops := wordOps{
		vector: YMM,
		load:   func(from Mem, to reg.VecVirtual) { VMOVDQU(from, to) },
		multiplyAdd: func(pair, words, sum reg.VecVirtual) {
			VPMADDWD(pair, words, words)
			VPADDD(words, sum, sum)
		},
	}
	filterRows(2, func(a filterArgs, row reg.Register) reg.VecVirtual {
		sums := []reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
		for _, sum := range sums {
			VMOVDQA(half, sum)
		}
		return a.blendWords(ops, row, GP64(), zero, sums)
	})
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
	filterRows(1, func(a filterArgs, row reg.Register) reg.VecVirtual {
		sums := []reg.VecVirtual{YMM(), YMM()}
		for _, sum := range sums {
			VMOVDQA(black, sum)
		}
		tap := GP64()
		XORQ(tap, tap)

		Label("pair")
		pair, upper, lower := YMM(), YMM(), YMM()
		VPBROADCASTW(Mem{Base: a.weights, Index: tap, Scale: 1}, pair)
		VMOVDQU(Mem{Base: row}, upper)
		VMOVDQU(Mem{Base: row, Index: across, Scale: 1}, lower)
		for i, sum := range sums {
			both := YMM()
			[]func(...Op){VPUNPCKLBW, VPUNPCKHBW}[i](lower, upper, both)
			VPMADDUBSW(pair, both, both)
			VPADDW(both, sum, sum)
		}
		ADDQ(a.srcStride, row)
		ADDQ(Imm(2), tap)
		CMPQ(tap, a.taps)
		JLT(LabelRef("pair"))
		ADDQ(across, row)
		prefetchBelow(row, a.srcStride)

		for _, sum := range sums {
			VPSRAW(Imm(byteWeightBits), sum, sum)
		}
		VPACKSSWB(sums[1], sums[0], sums[0])
		VPXOR(midGrey, sums[0], sums[0])
		return sums[0]
	})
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
