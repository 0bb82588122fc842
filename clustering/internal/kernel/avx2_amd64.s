//go:build !purego

#include "textflag.h"

#define SQUARE(offset, sum, scratch) \
	VSUBPS offset(R8), Y4, scratch   \
	VMULPS scratch, scratch, scratch \
	VADDPS scratch, sum, sum

// BLOCK leaves in Y0-Y3 the distances from the point at BX, which has CX features, to the block at SI.
// It leaves R8 at the next block and overwrites AX and Y4-Y6.
#define BLOCK \
	VXORPS       Y0, Y0, Y0     \
	VXORPS       Y1, Y1, Y1     \
	VXORPS       Y2, Y2, Y2     \
	VXORPS       Y3, Y3, Y3     \
	MOVQ         SI, R8         \
	XORQ         AX, AX         \
feature:                        \
	VBROADCASTSS (BX)(AX*4), Y4 \
	SQUARE(0, Y0, Y5)           \
	SQUARE(32, Y1, Y6)          \
	SQUARE(64, Y2, Y5)          \
	SQUARE(96, Y3, Y6)          \
	ADDQ         $128, R8       \
	INCQ         AX             \
	CMPQ         AX, CX         \
	JLT          feature

// func distancesAVX2(blocks, point, out []float32)
TEXT ·distancesAVX2(SB), NOSPLIT, $0-72
	MOVQ blocks_base+0(FP), SI
	MOVQ point_base+24(FP), BX
	MOVQ point_len+32(FP), CX
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), DX
	JMP  test

block:
	BLOCK
	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	MOVQ    R8, SI
	ADDQ    $128, DI

test:
	SUBQ $32, DX
	JGE  block
	VZEROUPPER
	RET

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
	VPERM2F128 $1, Y0, Y0, Y1
	VMINPS     Y1, Y0, Y0
	VSHUFPS    $0x4e, Y0, Y0, Y1
	VMINPS     Y1, Y0, Y0
	VSHUFPS    $0xb1, Y0, Y0, Y1
	VMINPS     Y1, Y0, Y0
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
