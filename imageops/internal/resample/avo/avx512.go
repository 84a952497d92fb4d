package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// filter512 is filter on 64 samples at a time, with the multiply and the add in one instruction.
// A mask covers the half register at the end of a row.
func filter512() {
	TEXT("filterAVX512", NOSPLIT, filterSignature)
	Pragma("noescape")
	a := loadFilterArgs()
	zero, half, mask := ZMM(), ZMM(), K()
	VPXORD(zero, zero, zero)
	VPTERNLOGD(Imm(0xff), zero, zero, half)
	VPSRLD(Imm(31), half, half)
	VPSLLD(Imm(weightBits-1), half, half)
	ops := wordOps{
		vector:      ZMM,
		load:        func(from Mem, to reg.VecVirtual) { VMOVDQU8_Z(from, mask, to) },
		multiplyAdd: func(pair, words, sum reg.VecVirtual) { VPDPWSSD(pair, words, sum) },
	}
	a.eachOutput(2, func(first, x reg.Register) {
		KXNORQ(reg.K0, reg.K0, mask)

		Label("block")
		row, tap := GP64(), GP64()
		LEAQ(Mem{Base: x, Disp: 64}, tap)
		CMPQ(tap, a.width)
		JLE(LabelRef("masked"))
		KSHIFTRQ(Imm(32), mask, mask)
		Label("masked")
		sums := []reg.VecVirtual{ZMM(), ZMM(), ZMM(), ZMM()}
		for _, sum := range sums {
			VMOVDQA64(half, sum)
		}
		LEAQ(Mem{Base: first, Index: x, Scale: 1}, row)
		VMOVDQU8(a.blendWords(ops, row, tap, zero, sums), mask, Mem{Base: a.dst, Index: x, Scale: 1})
		ADDQ(Imm(64), x)
		CMPQ(x, a.width)
		JLT(LabelRef("block"))
	})
}

// transpose512 works on tiles of 32 by 32, with rows i and i+16 in the two halves of a register.
func transpose512() {
	// Puts the lanes in the order 0, 2, 1, 3.
	const joinHalves = 0b11_01_10_00
	TEXT("transposeAVX512", NOSPLIT, transposeSignature)
	Pragma("noescape")
	dst, dstStride, src, srcStride := param("dst"), param("dstStride"), param("src"), param("srcStride")
	width, height := param("width"), param("height")
	dstHalf, srcHalf := copyOf(dstStride), copyOf(srcStride)
	SHLQ(Imm(4), dstHalf)
	SHLQ(Imm(4), srcHalf)

	Label("band")
	out, x := copyOf(dst), GP64()
	XORQ(x, x)

	Label("tile")
	in := GP64()
	LEAQ(Mem{Base: src, Index: x, Scale: 1}, in)
	rows := []reg.VecPhysical{reg.Z0, reg.Z1, reg.Z2, reg.Z3, reg.Z4, reg.Z5, reg.Z6, reg.Z7, reg.Z8, reg.Z9, reg.Z10, reg.Z11, reg.Z12, reg.Z13, reg.Z14, reg.Z15}
	next := []reg.VecPhysical{reg.Z16, reg.Z17, reg.Z18, reg.Z19, reg.Z20, reg.Z21, reg.Z22, reg.Z23, reg.Z24, reg.Z25, reg.Z26, reg.Z27, reg.Z28, reg.Z29, reg.Z30, reg.Z31}
	for i := range rows {
		VMOVDQU64(Mem{Base: in}, rows[i].AsY())
		VINSERTI64X4(Imm(1), Mem{Base: in, Index: srcHalf, Scale: 1}, rows[i], rows[i])
		ADDQ(srcStride, in)
	}
	// Four perfect shuffles transpose the 16 by 16 samples in each lane.
	for range 4 {
		for i := range 8 {
			VPUNPCKLBW(rows[i+8], rows[i], next[2*i])
			VPUNPCKHBW(rows[i+8], rows[i], next[2*i+1])
		}
		rows, next = next, rows
	}
	for _, columns := range rows {
		VSHUFI64X2(Imm(joinHalves), columns, columns, columns)
		VMOVDQU64(columns.AsY(), Mem{Base: out})
		VEXTRACTI64X4(Imm(1), columns, Mem{Base: out, Index: dstHalf, Scale: 1})
		ADDQ(dstStride, out)
	}
	ADDQ(dstHalf, out)
	ADDQ(Imm(32), x)
	CMPQ(x, width)
	JLT(LabelRef("tile"))

	ADDQ(Imm(32), dst)
	LEAQ(Mem{Base: src, Index: srcHalf, Scale: 2}, src)
	SUBQ(Imm(32), height)
	JGT(LabelRef("band"))
	VZEROUPPER()
	RET()
}
