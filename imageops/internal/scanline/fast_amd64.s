//go:build !purego

#include "textflag.h"

// In every loop AX counts up to CX.
#define NEXT(step, label) \
	ADDQ step, AX; \
	CMPQ AX, CX;   \
	JLT  label

// SPLAT fills y, whose low half is x, with a 32-bit constant.
#define SPLAT(value, x, y) \
	MOVL         value, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTD x, y

// WEIGH sums eight pixels into ab, from byte pairs (a, b) and (c, 0).
#define WEIGH(unpack, pairs, third, ab) \
	unpack   Y15, pairs, ab; \
	unpack   Y15, third, Y8; \
	VPMADDWD Y12, ab, ab;    \
	VPMADDWD Y13, Y8, Y8;    \
	VPADDD   Y14, ab, ab;    \
	VPADDD   Y8, ab, ab;     \
	VPSRAD   $13, ab, ab

TEXT ·mixAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         a+8(FP), R8
	MOVQ         b+16(FP), R9
	MOVQ         c+24(FP), R10
	MOVQ         n+32(FP), CX
	MOVQ         w+40(FP), AX
	VPBROADCASTD (AX), Y12
	VPBROADCASTD 4(AX), Y13
	VPBROADCASTD 8(AX), Y14
	VPXOR        Y15, Y15, Y15
	XORQ         AX, AX

loop:
	VMOVDQU    (R8)(AX*1), Y0
	VMOVDQU    (R10)(AX*1), Y2
	VPUNPCKHBW (R9)(AX*1), Y0, Y1
	VPUNPCKLBW (R9)(AX*1), Y0, Y0
	VPUNPCKHBW Y15, Y2, Y3
	VPUNPCKLBW Y15, Y2, Y2
	WEIGH(VPUNPCKLBW, Y0, Y2, Y4)
	WEIGH(VPUNPCKHBW, Y0, Y2, Y5)
	WEIGH(VPUNPCKLBW, Y1, Y3, Y6)
	WEIGH(VPUNPCKHBW, Y1, Y3, Y7)
	VPACKSSDW  Y5, Y4, Y4
	VPACKSSDW  Y7, Y6, Y6
	VPACKUSWB  Y6, Y4, Y4
	VMOVDQU    Y4, (DI)(AX*1)
	NEXT($32, loop)
	VZEROUPPER
	RET

// Flipping the top bit makes a level signed, so that the sum saturates at both ends.
TEXT ·shiftAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ by+16(FP), DX
	MOVQ n+24(FP), CX
	SPLAT($0x80808080, X14, X14)
	XORQ AX, AX

loop:
	VPXOR   (SI)(AX*1), X14, X0
	VPXOR   (DX)(AX*1), X14, X1
	VPADDSB X1, X0, X0
	VPXOR   X14, X0, X0
	VMOVDQU X0, (DI)(AX*1)
	NEXT($16, loop)
	RET

// SCALE sets out to (Y0*Y1 + 128) * 257 >> 16 for half of their bytes.
#define SCALE(unpack, out) \
	unpack   Y15, Y0, out;  \
	unpack   Y15, Y1, Y4;   \
	VPMULLW  Y4, out, out;  \
	VPADDW   Y13, out, out; \
	VPMULHUW Y14, out, out

TEXT ·premultiplyAVX2(SB), NOSPLIT, $0-24
	MOVQ  row+0(FP), DI
	MOVQ  alpha+8(FP), SI
	MOVQ  n+16(FP), CX
	SPLAT($0x00800080, X13, Y13)
	SPLAT($0x01010101, X14, Y14)
	VPXOR Y15, Y15, Y15
	XORQ  AX, AX

loop:
	VMOVDQU   (DI)(AX*1), Y0
	VMOVDQU   (SI)(AX*1), Y1
	SCALE(VPUNPCKLBW, Y2)
	SCALE(VPUNPCKHBW, Y3)
	VPACKUSWB Y3, Y2, Y2
	VMOVDQU   Y2, (DI)(AX*1)
	NEXT($32, loop)
	VZEROUPPER
	RET

// The operands are small enough for a float division to truncate to the exact quotient.
TEXT ·unpremultiplyAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ alpha+16(FP), DX
	MOVQ n+24(FP), CX
	SPLAT($510, X13, Y13)
	SPLAT($1, X14, Y14)
	XORQ AX, AX

loop:
	VPMOVZXBD    (SI)(AX*1), Y0
	VPMOVZXBD    (DX)(AX*1), Y1
	VPMINSD      Y1, Y0, Y0
	VPMADDWD     Y13, Y0, Y0
	VPADDD       Y1, Y0, Y0
	VPMAXSD      Y14, Y1, Y1
	VPADDD       Y1, Y1, Y1
	VCVTDQ2PS    Y0, Y0
	VCVTDQ2PS    Y1, Y1
	VDIVPS       Y1, Y0, Y0
	VCVTTPS2DQ   Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKSSDW    X1, X0, X0
	VPACKUSWB    X0, X0, X0
	VMOVQ        X0, (DI)(AX*1)
	NEXT($8, loop)
	VZEROUPPER
	RET

// ROWS loads the four row pointers at AX into R8 to R11.
#define ROWS \
	MOVQ (AX), R8;    \
	MOVQ 8(AX), R9;   \
	MOVQ 16(AX), R10; \
	MOVQ 24(AX), R11

#define READ_PIXELS(x) \
	VMOVDQU (SI), x;   \
	VPSHUFB X14, x, x; \
	ADDQ    DX, SI

#define WRITE_PIXELS(x) \
	VPSHUFB X14, x, x; \
	VMOVDQU x, (SI);   \
	ADDQ    DX, SI

TEXT ·deinterleaveAVX2(SB), NOSPLIT, $0-40
	MOVQ    rows+0(FP), AX
	ROWS
	MOVQ    pixels+8(FP), SI
	MOVQ    n+16(FP), CX
	MOVQ    step+24(FP), DX
	MOVQ    order+32(FP), AX
	VMOVDQU (AX), X14
	XORQ    AX, AX

loop:
	READ_PIXELS(X0)
	READ_PIXELS(X1)
	READ_PIXELS(X2)
	READ_PIXELS(X3)
	VPUNPCKLDQ  X1, X0, X4
	VPUNPCKHDQ  X1, X0, X5
	VPUNPCKLDQ  X3, X2, X6
	VPUNPCKHDQ  X3, X2, X7
	VPUNPCKLQDQ X6, X4, X0
	VPUNPCKHQDQ X6, X4, X1
	VPUNPCKLQDQ X7, X5, X2
	VPUNPCKHQDQ X7, X5, X3
	VMOVDQU     X0, (R8)(AX*1)
	VMOVDQU     X1, (R9)(AX*1)
	VMOVDQU     X2, (R10)(AX*1)
	VMOVDQU     X3, (R11)(AX*1)
	NEXT($16, loop)
	RET

TEXT ·interleaveAVX2(SB), NOSPLIT, $0-40
	MOVQ    rows+0(FP), AX
	ROWS
	MOVQ    pixels+8(FP), SI
	MOVQ    n+16(FP), CX
	MOVQ    step+24(FP), DX
	MOVQ    order+32(FP), AX
	VMOVDQU (AX), X14
	XORQ    AX, AX

loop:
	VMOVDQU    (R8)(AX*1), X0
	VMOVDQU    (R10)(AX*1), X2
	VPUNPCKLBW (R9)(AX*1), X0, X4
	VPUNPCKHBW (R9)(AX*1), X0, X5
	VPUNPCKLBW (R11)(AX*1), X2, X6
	VPUNPCKHBW (R11)(AX*1), X2, X7
	VPUNPCKLWD X6, X4, X0
	VPUNPCKHWD X6, X4, X1
	VPUNPCKLWD X7, X5, X2
	VPUNPCKHWD X7, X5, X3
	WRITE_PIXELS(X0)
	WRITE_PIXELS(X1)
	WRITE_PIXELS(X2)
	WRITE_PIXELS(X3)
	NEXT($16, loop)
	RET

TEXT ·halveAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ upper+8(FP), SI
	MOVQ lower+16(FP), DX
	MOVQ n+24(FP), CX
	SPLAT($0x00020002, X13, Y13)
	SPLAT($0x01010101, X14, Y14)
	XORQ AX, AX

loop:
	VMOVDQU      (SI)(AX*2), Y0
	VMOVDQU      (DX)(AX*2), Y1
	VPMADDUBSW   Y14, Y0, Y0
	VPMADDUBSW   Y14, Y1, Y1
	VPADDW       Y1, Y0, Y0
	VPADDW       Y13, Y0, Y0
	VPSRLW       $2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VMOVDQU      X0, (DI)(AX*1)
	NEXT($16, loop)
	VZEROUPPER
	RET

TEXT ·doubleAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX

loop:
	VPMOVZXBW (SI), Y0
	VPSLLW    $8, Y0, Y1
	VPOR      Y1, Y0, Y0
	VMOVDQU   Y0, (DI)(AX*1)
	ADDQ      $16, SI
	NEXT($32, loop)
	VZEROUPPER
	RET

// PAETH replaces the words of a (left) by the guess from them, b (above) and c (corner).
// It is Predictor.guess, and destroys c.
#define PAETH(a, b, c, threshold, low, mask) \
	VPADDW    c, c, threshold;         \
	VPADDW    c, threshold, threshold; \
	VPSUBW    b, threshold, threshold; \
	VPSUBW    a, threshold, threshold; \
	VPMINSW   a, b, low;               \
	VPMAXSW   a, b, a;                 \
	VPCMPGTW  threshold, a, mask;      \
	VPBLENDVB mask, c, low, c;         \
	VPCMPGTW  low, threshold, mask;    \
	VPBLENDVB mask, c, a, a

// ADD_RESIDUAL adds src to the guess in the words of X0, and stores the pixel.
#define ADD_RESIDUAL \
	VPMOVZXBW (SI)(AX*1), X3; \
	VPADDB    X3, X0, X0;     \
	VPACKUSWB X0, X0, X3;     \
	VMOVQ     X3, (DI)(AX*1)

// X0 carries the pixel to the left, and X2 the one above that.
TEXT ·restoreAVX2(SB), NOSPLIT, $0-48
	MOVQ  dst+0(FP), DI
	MOVQ  src+8(FP), SI
	MOVQ  above+16(FP), DX
	MOVQ  n+24(FP), CX
	MOVQ  pixel+32(FP), BX
	MOVQ  predictor+40(FP), R8
	VPXOR X0, X0, X0
	VPXOR X2, X2, X2
	XORQ  AX, AX
	CMPQ  R8, $2
	JLT   left
	JEQ   up
	CMPQ  R8, $3
	JEQ   average

paeth:
	VPMOVZXBW (DX)(AX*1), X1
	PAETH(X0, X1, X2, X4, X5, X6)
	VMOVDQA   X1, X2
	ADD_RESIDUAL
	NEXT(BX, paeth)
	RET

left:
	ADD_RESIDUAL
	NEXT(BX, left)
	RET

average:
	VPMOVZXBW (DX)(AX*1), X1
	VPADDW    X1, X0, X0
	VPSRLW    $1, X0, X0
	ADD_RESIDUAL
	NEXT(BX, average)
	RET

up:
	VMOVDQU (SI)(AX*1), Y0
	VPADDB  (DX)(AX*1), Y0, Y0
	VMOVDQU Y0, (DI)(AX*1)
	NEXT($32, up)
	VZEROUPPER
	RET

// src and above start one pixel to the left of dst.
TEXT ·paethResidualsAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ above+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ pixel+32(FP), BX
	LEAQ (SI)(BX*1), R8
	LEAQ (DX)(BX*1), R9
	XORQ AX, AX

loop:
	VPMOVZXBW    (SI)(AX*1), Y0
	VPMOVZXBW    (R9)(AX*1), Y1
	VPMOVZXBW    (DX)(AX*1), Y2
	PAETH(Y0, Y1, Y2, Y4, Y5, Y6)
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VMOVDQU      (R8)(AX*1), X1
	VPSUBB       X0, X1, X1
	VMOVDQU      X1, (DI)(AX*1)
	NEXT($16, loop)
	VZEROUPPER
	RET
