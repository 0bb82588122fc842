//go:build !purego

#include "textflag.h"

// A block is two registers wide. Z4 holds one feature of a point in every lane.
#define SQUARES \
	VSUBPS (R8), Z4, Z2   \
	VSUBPS 64(R8), Z4, Z3 \
	VMULPS Z2, Z2, Z2     \
	VMULPS Z3, Z3, Z3     \
	VADDPS Z2, Z0, Z0     \
	VADDPS Z3, Z1, Z1

#define STORE(a, b) \
	VMOVUPS a, (DI) \
	VMOVUPS b, 64(DI)

// BLOCK leaves in Z0 and Z1 the distances from the complete point at BX, which has CX features, to the
// block at SI, and moves BX to the next point. It overwrites AX, R8 and Z2-Z4.
#define BLOCK \
	VBROADCASTSS (BX), Z4       \
	VSUBPS       (SI), Z4, Z0   \
	VSUBPS       64(SI), Z4, Z1 \
	VMULPS       Z0, Z0, Z0     \
	VMULPS       Z1, Z1, Z1     \
	MOVQ         SI, R8         \
	MOVQ         $1, AX         \
	CMPQ         AX, CX         \
	JGE          measured       \
feature:                        \
	ADDQ         $128, R8       \
	VBROADCASTSS (BX)(AX*4), Z4 \
	SQUARES                     \
	INCQ         AX             \
	CMPQ         AX, CX         \
	JLT          feature        \
measured:                       \
	LEAQ         (BX)(CX*4), BX

// func distancesAVX512(blocks, point, out []float32)
TEXT ·distancesAVX512(SB), NOSPLIT, $0-72
	MOVQ blocks_base+0(FP), R8
	MOVQ point_base+24(FP), BX
	MOVQ point_len+32(FP), CX
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), DX
	JMP  test

block:
	VXORPS X0, X0, X0
	VXORPS X1, X1, X1
	XORQ   AX, AX

feature:
	MOVL         (BX)(AX*4), R9
	ADDL         R9, R9
	CMPL         R9, $0xff000000
	JHI          missing         // NaN
	VBROADCASTSS (BX)(AX*4), Z4
	SQUARES

missing:
	ADDQ $128, R8
	INCQ AX
	CMPQ AX, CX
	JLT  feature
	STORE(Z0, Z1)
	ADDQ $128, DI

test:
	SUBQ $32, DX
	JGE  block
	VZEROUPPER
	RET

// Z7 counts the centres in every lane, by subtracting Z5, which is all ones.
#define START_COUNT \
	VPXOR      X7, X7, X7 \
	VPTERNLOGD $0xff, Z5, Z5, Z5

#define KEEP_LEAST(distance, least, index) \
	VPCMPGTD  distance, least, K1    \
	VPMINSD   distance, least, least \
	VMOVDQA32 Z7, K1, index

// func nearestAVX512(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32)
TEXT ·nearestAVX512(SB), NOSPLIT, $0-72
	MOVQ         block_base+0(FP), SI
	MOVQ         centers_base+24(FP), BX
	MOVQ         centers_len+32(FP), DX
	LEAQ         (BX)(DX*4), DX
	MOVQ         features+48(FP), CX
	MOVL         $0x7f800000, AX
	VPBROADCASTD AX, Z8
	VMOVDQA32    Z8, Z9
	VPXOR        X10, X10, X10
	VPXOR        X11, X11, X11
	START_COUNT

center:
	BLOCK
	KEEP_LEAST(Z0, Z8, Z10)
	KEEP_LEAST(Z1, Z9, Z11)
	VPSUBD Z5, Z7, Z7
	CMPQ   BX, DX
	JLT    center
	MOVQ   index+56(FP), DI
	STORE(Z10, Z11)
	MOVQ   distance+64(FP), DI
	STORE(Z8, Z9)
	VZEROUPPER
	RET

// The first step puts the count into the bits that Z6 marks.
#define KEEP_TWO(distance, first, second) \
	VPTERNLOGD $0xb8, Z7, Z6, distance \
	VPMAXUD    distance, first, Z2     \
	VPMINUD    distance, first, first  \
	VPMINUD    Z2, second, second

// func nearestTwoAVX512(block, centers []float32, features int, first, second *[Lanes]Match)
TEXT ·nearestTwoAVX512(SB), NOSPLIT, $0-72
	MOVQ      block_base+0(FP), SI
	MOVQ      centers_base+24(FP), BX
	MOVQ      centers_len+32(FP), DX
	LEAQ      (BX)(DX*4), DX
	MOVQ      features+48(FP), CX
	START_COUNT
	VPSRLD    $22, Z5, Z6
	VMOVDQA32 Z5, Z8
	VMOVDQA32 Z5, Z9
	VMOVDQA32 Z5, Z10
	VMOVDQA32 Z5, Z11

center:
	BLOCK
	KEEP_TWO(Z0, Z8, Z10)
	KEEP_TWO(Z1, Z9, Z11)
	VPSUBD Z5, Z7, Z7
	CMPQ   BX, DX
	JLT    center
	MOVQ   first+56(FP), DI
	STORE(Z8, Z9)
	MOVQ   second+64(FP), DI
	STORE(Z10, Z11)
	VZEROUPPER
	RET

DATA firstLanes<>+0(SB)/8, $0x0706050403020100
DATA firstLanes<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL firstLanes<>(SB), RODATA|NOPTR, $16

// func listAVX512(values []float32, bound float32, members []int32) int
TEXT ·listAVX512(SB), NOSPLIT, $0-64
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), DX
	VBROADCASTSS bound+24(FP), Z4
	MOVQ         members_base+32(FP), DI
	VPMOVZXBD    firstLanes<>(SB), Z7
	MOVL         $16, AX
	VPBROADCASTD AX, Z5
	XORQ         BX, BX
	JMP          test

half:
	VCMPPS        $13, (SI), Z4, K1
	VPCOMPRESSD.Z Z7, K1, Z0
	VMOVUPS       Z0, (DI)(BX*4)
	KMOVW         K1, AX
	POPCNTL       AX, AX
	ADDQ          AX, BX
	VPADDD        Z5, Z7, Z7
	ADDQ          $64, SI

test:
	SUBQ $16, DX
	JGE  half
	MOVQ BX, ret+56(FP)
	VZEROUPPER
	RET
