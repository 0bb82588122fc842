//go:build !purego

#include "textflag.h"

#define SQUARE(offset, sum, scratch) \
	VSUBPS offset(R8), Y4, scratch   \
	VMULPS scratch, scratch, scratch \
	VADDPS scratch, sum, sum

#define STORE(a, b, c, d) \
	VMOVUPS a, (DI)   \
	VMOVUPS b, 32(DI) \
	VMOVUPS c, 64(DI) \
	VMOVUPS d, 96(DI)

#define FIRST_SQUARE(offset, sum) \
	VSUBPS offset(SI), Y4, sum \
	VMULPS sum, sum, sum

#define SQUARES \
	SQUARE(0, Y0, Y5)  \
	SQUARE(32, Y1, Y6) \
	SQUARE(64, Y2, Y5) \
	SQUARE(96, Y3, Y6)

// BLOCK leaves in Y0-Y3 the distances from the complete point at BX, which has CX features, to the block
// at SI. It overwrites AX, R8 and Y4-Y6.
#define BLOCK \
	VBROADCASTSS (BX), Y4       \
	FIRST_SQUARE(0, Y0)         \
	FIRST_SQUARE(32, Y1)        \
	FIRST_SQUARE(64, Y2)        \
	FIRST_SQUARE(96, Y3)        \
	MOVQ         SI, R8         \
	MOVQ         $1, AX         \
	CMPQ         AX, CX         \
	JGE          measured       \
feature:                        \
	ADDQ         $128, R8       \
	VBROADCASTSS (BX)(AX*4), Y4 \
	SQUARES                     \
	INCQ         AX             \
	CMPQ         AX, CX         \
	JLT          feature        \
measured:

// func distancesAVX2(blocks, point, out []float32)
TEXT ·distancesAVX2(SB), NOSPLIT, $0-72
	MOVQ blocks_base+0(FP), R8
	MOVQ point_base+24(FP), BX
	MOVQ point_len+32(FP), CX
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), DX
	JMP  test

block:
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	XORQ   AX, AX

feature:
	VBROADCASTSS (BX)(AX*4), Y4
	VUCOMISS     X4, X4
	JPS          missing
	SQUARES

missing:
	ADDQ $128, R8
	INCQ AX
	CMPQ AX, CX
	JLT  feature
	STORE(Y0, Y1, Y2, Y3)
	ADDQ $128, DI

test:
	SUBQ $32, DX
	JGE  block
	VZEROUPPER
	RET

// LEAST fills Y0 with the least of its lanes, and overwrites Y1.
#define LEAST \
	VPERM2F128 $1, Y0, Y0, Y1    \
	VMINPS     Y1, Y0, Y0        \
	VSHUFPS    $0x4e, Y0, Y0, Y1 \
	VMINPS     Y1, Y0, Y0        \
	VSHUFPS    $0xb1, Y0, Y0, Y1 \
	VMINPS     Y1, Y0, Y0

// func argminAVX2(values []float32) int
TEXT ·argminAVX2(SB), NOSPLIT, $0-32
	MOVQ    values_base+0(FP), SI
	MOVQ    values_len+8(FP), DX
	VMOVUPS (SI), Y0
	XORQ    AX, AX

least:
	VMINPS     (SI)(AX*4), Y0, Y0
	ADDQ       $8, AX
	CMPQ       AX, DX
	JLT        least
	LEAST
	MOVQ       $-8, AX

find:
	ADDQ      $8, AX
	VCMPPS    $8, (SI)(AX*4), Y0, Y1 // equal or unordered, so that the search always ends
	VMOVMSKPS Y1, BX
	BSFL      BX, BX
	JZ        find
	ADDQ      BX, AX
	MOVQ      AX, ret+24(FP)
	VZEROUPPER
	RET

// Distances are not negative, so their bits order as integers do, and integer instructions leave the
// floating-point units free.
#define KEEP_LEAST(distance, least, index) \
	VPCMPGTD distance, least, Y5    \
	VPMINSD  distance, least, least \
	VPAND    Y5, Y7, Y5             \
	VPMAXUD  Y5, index, index

// func nearestAVX2(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32)
TEXT ·nearestAVX2(SB), NOSPLIT, $0-72
	MOVQ         block_base+0(FP), SI
	MOVQ         centers_base+24(FP), BX
	MOVQ         centers_len+32(FP), DX
	LEAQ         (BX)(DX*4), DX
	MOVQ         features+48(FP), CX
	MOVL         $0x7f800000, AX
	VMOVD        AX, X8
	VPBROADCASTD X8, Y8
	VMOVDQA      Y8, Y9
	VMOVDQA      Y8, Y10
	VMOVDQA      Y8, Y11
	VPXOR        Y7, Y7, Y7
	VPXOR        Y12, Y12, Y12
	VPXOR        Y13, Y13, Y13
	VPXOR        Y14, Y14, Y14
	VPXOR        Y15, Y15, Y15

center:
	BLOCK
	KEEP_LEAST(Y0, Y8, Y12)
	KEEP_LEAST(Y1, Y9, Y13)
	KEEP_LEAST(Y2, Y10, Y14)
	KEEP_LEAST(Y3, Y11, Y15)
	VPCMPEQD Y5, Y5, Y5
	VPSUBD   Y5, Y7, Y7
	LEAQ     (BX)(CX*4), BX
	CMPQ     BX, DX
	JLT      center
	MOVQ     index+56(FP), DI
	STORE(Y12, Y13, Y14, Y15)
	MOVQ     distance+64(FP), DI
	STORE(Y8, Y9, Y10, Y11)
	VZEROUPPER
	RET

#define KEEP_TWO(distance, first, second) \
	VPANDN  distance, Y6, distance \
	VPOR    Y7, distance, distance \
	VPMAXUD distance, first, Y5    \
	VPMINUD distance, first, first \
	VPMINUD Y5, second, second

// func nearestTwoAVX2(block, centers []float32, features int, first, second *[Lanes]Match)
TEXT ·nearestTwoAVX2(SB), NOSPLIT, $0-72
	MOVQ     block_base+0(FP), SI
	MOVQ     centers_base+24(FP), BX
	MOVQ     centers_len+32(FP), DX
	LEAQ     (BX)(DX*4), DX
	MOVQ     features+48(FP), CX
	VPXOR    Y7, Y7, Y7
	VPCMPEQD Y8, Y8, Y8
	VMOVDQA  Y8, Y9
	VMOVDQA  Y8, Y10
	VMOVDQA  Y8, Y11
	VMOVDQA  Y8, Y12
	VMOVDQA  Y8, Y13
	VMOVDQA  Y8, Y14
	VMOVDQA  Y8, Y15

center:
	BLOCK
	VPCMPEQD Y4, Y4, Y4
	VPSRLD   $22, Y4, Y6 // the bits that hold the index
	KEEP_TWO(Y0, Y8, Y12)
	KEEP_TWO(Y1, Y9, Y13)
	KEEP_TWO(Y2, Y10, Y14)
	KEEP_TWO(Y3, Y11, Y15)
	VPSUBD   Y4, Y7, Y7
	LEAQ     (BX)(CX*4), BX
	CMPQ     BX, DX
	JLT      center
	MOVQ     first+56(FP), DI
	STORE(Y8, Y9, Y10, Y11)
	MOVQ     second+64(FP), DI
	STORE(Y12, Y13, Y14, Y15)
	VZEROUPPER
	RET

#define MASK(offset, shift) \
	VCMPPS    $13, offset(SI), Y4, Y0 \
	VMOVMSKPS Y0, AX                  \
	SHLL      $shift, AX              \
	ORL       AX, BX

// func withinAVX2(values []float32, bound float32, masks []uint32)
TEXT ·withinAVX2(SB), NOSPLIT, $0-56
	MOVQ         values_base+0(FP), SI
	VBROADCASTSS bound+24(FP), Y4
	MOVQ         masks_base+32(FP), DI
	MOVQ         masks_len+40(FP), DX
	JMP          test

block:
	XORL BX, BX
	MASK(0, 0)
	MASK(32, 8)
	MASK(64, 16)
	MASK(96, 24)
	MOVL BX, (DI)
	ADDQ $128, SI
	ADDQ $4, DI

test:
	DECQ DX
	JGE  block
	VZEROUPPER
	RET

#define RANK(values, lacking) \
	VCMPPS $2, values, Y4, Y5 \
	VPADDD Y5, lacking, lacking

// KEEP_RANKED lowers Y0 to those values that at least k others do not exceed.
#define KEEP_RANKED(values, lacking) \
	VBLENDVPS lacking, values, Y0, Y5 \
	VMINPS    Y5, Y0, Y0

// func kthAVX2(block *[Lanes]float32, count, k int) float32
TEXT ·kthAVX2(SB), NOSPLIT, $0-28
	MOVQ         block+0(FP), SI
	MOVQ         count+8(FP), CX
	MOVQ         k+16(FP), AX
	DECQ         AX
	VMOVD        AX, X8
	VPBROADCASTD X8, Y8
	VMOVDQA      Y8, Y9
	VMOVDQA      Y8, Y10
	VMOVDQA      Y8, Y11
	VMOVUPS      (SI), Y12
	VMOVUPS      32(SI), Y13
	VMOVUPS      64(SI), Y14
	VMOVUPS      96(SI), Y15

value:
	VBROADCASTSS -4(SI)(CX*4), Y4
	RANK(Y12, Y8)
	RANK(Y13, Y9)
	RANK(Y14, Y10)
	RANK(Y15, Y11)
	DECQ         CX
	JG           value
	MOVL         $0x7f800000, AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	KEEP_RANKED(Y12, Y8)
	KEEP_RANKED(Y13, Y9)
	KEEP_RANKED(Y14, Y10)
	KEEP_RANKED(Y15, Y11)
	LEAST
	VMOVSS       X0, ret+24(FP)
	VZEROUPPER
	RET
