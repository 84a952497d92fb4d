//go:build !purego

#include "textflag.h"

// Go's assembler lacks these instructions. Their arguments are the numbers of vector registers.
#define ENCODE(opcode, d, n) WORD $(opcode | ((n) << 5) | (d))

// d += the low or high four words of n, times word 0 or 1 of V0.
#define SMLAL(d, n, word)  ENCODE((0x0f402000 | ((word) << 20)), d, n)
#define SMLAL2(d, n, word) ENCODE((0x4f402000 | ((word) << 20)), d, n)

// The low or high half of d = the sums in n, rounded to drop 14 bits and clamped to unsigned words.
#define SQRSHRUN(d, n)  ENCODE(0x2f128c00, d, n)
#define SQRSHRUN2(d, n) ENCODE(0x6f128c00, d, n)

// The low or high half of d = the words in n, clamped to bytes.
#define UQXTN(d, n)  ENCODE(0x2e214800, d, n)
#define UQXTN2(d, n) ENCODE(0x6e214800, d, n)

// Adds 32 samples of the next row, times one word of V0, to the sums in V16 to V23.
#define TAP(word) \
	VLD1.P (R11)(R3), [V1.B16, V2.B16]; \
	VUXTL  V1.B8, V3.H8;  \
	VUXTL2 V1.B16, V4.H8; \
	VUXTL  V2.B8, V5.H8;  \
	VUXTL2 V2.B16, V6.H8; \
	SMLAL(16, 3, word);   \
	SMLAL2(17, 3, word);  \
	SMLAL(18, 4, word);   \
	SMLAL2(19, 4, word);  \
	SMLAL(20, 5, word);   \
	SMLAL2(21, 5, word);  \
	SMLAL(22, 6, word);   \
	SMLAL2(23, 6, word)

// d = the sums in the four registers from n on, as bytes.
#define NARROW(d, n) \
	SQRSHRUN(3, n);      \
	SQRSHRUN2(3, n + 1); \
	SQRSHRUN(4, n + 2);  \
	SQRSHRUN2(4, n + 3); \
	UQXTN(d, 3);         \
	UQXTN2(d, 4)

TEXT ·filterNEON(SB), NOSPLIT, $0-72
	MOVD dst+0(FP), R0
	MOVD dstStride+8(FP), R1
	MOVD src+16(FP), R2
	MOVD srcStride+24(FP), R3
	MOVD width+32(FP), R4
	MOVD starts+40(FP), R5
	MOVD outputs+48(FP), R6
	MOVD weights+56(FP), R7
	MOVD taps+64(FP), R8

output:
	MOVW.P 4(R5), R9
	MADD   R3, R2, R9, R9 // The first row.
	MOVD   ZR, R10        // The column.

block:
	VMOVI $0, V16.B16
	VMOVI $0, V17.B16
	VMOVI $0, V18.B16
	VMOVI $0, V19.B16
	VMOVI $0, V20.B16
	VMOVI $0, V21.B16
	VMOVI $0, V22.B16
	VMOVI $0, V23.B16
	ADD   R10, R9, R11
	MOVD  R7, R12
	MOVD  R8, R13

pair:
	FMOVS.P 4(R12), F0
	TAP(0)
	TAP(1)
	SUBS    $2, R13
	BGT     pair

	NARROW(1, 16)
	NARROW(2, 20)
	ADD  R10, R0, R11
	VST1 [V1.B16, V2.B16], (R11)
	ADD  $32, R10
	CMP  R4, R10
	BLT  block

	ADD  R1, R0
	MOVD R12, R7
	SUBS $1, R6
	BGT  output
	RET

#define ZIP(a, b, low, high) \
	VZIP1 b.B16, a.B16, low.B16; \
	VZIP2 b.B16, a.B16, high.B16

// Two perfect shuffles of V0 to V15, by way of V16 to V31.
#define SHUFFLE_TWICE \
	ZIP(V0, V8, V16, V17);   \
	ZIP(V1, V9, V18, V19);   \
	ZIP(V2, V10, V20, V21);  \
	ZIP(V3, V11, V22, V23);  \
	ZIP(V4, V12, V24, V25);  \
	ZIP(V5, V13, V26, V27);  \
	ZIP(V6, V14, V28, V29);  \
	ZIP(V7, V15, V30, V31);  \
	ZIP(V16, V24, V0, V1);   \
	ZIP(V17, V25, V2, V3);   \
	ZIP(V18, V26, V4, V5);   \
	ZIP(V19, V27, V6, V7);   \
	ZIP(V20, V28, V8, V9);   \
	ZIP(V21, V29, V10, V11); \
	ZIP(V22, V30, V12, V13); \
	ZIP(V23, V31, V14, V15)

#define LOAD_ROWS(a, b, c, d) \
	VLD1.P (R8)(R3), [a.B16]; \
	VLD1.P (R8)(R3), [b.B16]; \
	VLD1.P (R8)(R3), [c.B16]; \
	VLD1.P (R8)(R3), [d.B16]

#define STORE_ROWS(a, b, c, d) \
	VST1.P [a.B16], (R6)(R1); \
	VST1.P [b.B16], (R6)(R1); \
	VST1.P [c.B16], (R6)(R1); \
	VST1.P [d.B16], (R6)(R1)

// Four perfect shuffles transpose a tile of 16 by 16.
TEXT ·transposeNEON(SB), NOSPLIT, $0-48
	MOVD dst+0(FP), R0
	MOVD dstStride+8(FP), R1
	MOVD src+16(FP), R2
	MOVD srcStride+24(FP), R3
	MOVD width+32(FP), R4
	MOVD height+40(FP), R5

band:
	MOVD R0, R6
	MOVD ZR, R7 // The column.

tile:
	ADD R7, R2, R8
	LOAD_ROWS(V0, V1, V2, V3)
	LOAD_ROWS(V4, V5, V6, V7)
	LOAD_ROWS(V8, V9, V10, V11)
	LOAD_ROWS(V12, V13, V14, V15)
	SHUFFLE_TWICE
	SHUFFLE_TWICE
	STORE_ROWS(V0, V1, V2, V3)
	STORE_ROWS(V4, V5, V6, V7)
	STORE_ROWS(V8, V9, V10, V11)
	STORE_ROWS(V12, V13, V14, V15)
	ADD $16, R7
	CMP R4, R7
	BLT tile

	ADD  $16, R0
	ADD  R3<<4, R2
	SUBS $16, R5
	BGT  band
	RET
