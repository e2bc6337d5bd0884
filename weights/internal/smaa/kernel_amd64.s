//go:build !purego

#include "textflag.h"

// A batch is 32 values of 8 bytes: 256 bytes, or eight registers.

// sum += level (Y8) × the four weights at offset(DX)
#define ACCUMULATE(offset, sum) \
	VMULPD offset(DX), Y8, Y9; \
	VADDPD Y9, sum, sum

// func scoreAVX2(out *lanes, levels []float64, weights []lanes)
TEXT ·scoreAVX2(SB), NOSPLIT, $0-56
	MOVQ out+0(FP), DI
	MOVQ levels_base+8(FP), SI
	MOVQ levels_len+16(FP), CX
	MOVQ weights_base+32(FP), DX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	VPXOR Y4, Y4, Y4
	VPXOR Y5, Y5, Y5
	VPXOR Y6, Y6, Y6
	VPXOR Y7, Y7, Y7
	JMP  next

gate:
	VBROADCASTSD (SI), Y8
	ACCUMULATE(0, Y0)
	ACCUMULATE(32, Y1)
	ACCUMULATE(64, Y2)
	ACCUMULATE(96, Y3)
	ACCUMULATE(128, Y4)
	ACCUMULATE(160, Y5)
	ACCUMULATE(192, Y6)
	ACCUMULATE(224, Y7)
	ADDQ $8, SI
	ADDQ $256, DX

next:
	DECQ CX
	JGE  gate
	VMOVUPD Y0, 0(DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)
	VMOVUPD Y4, 128(DI)
	VMOVUPD Y5, 160(DI)
	VMOVUPD Y6, 192(DI)
	VMOVUPD Y7, 224(DI)
	VZEROUPPER
	RET

#define LESS $1
#define LESS_OR_EQUAL $2

// Count in Y0-Y3 where the own scores (Y4-Y7) stand in the relation to the row
// at DX, and go on to the next row. A true comparison is -1.
#define COUNT(relation) \
	VCMPPD relation, 0(DX), Y4, Y8; \
	VCMPPD relation, 32(DX), Y5, Y9; \
	VCMPPD relation, 64(DX), Y6, Y10; \
	VCMPPD relation, 96(DX), Y7, Y11; \
	VPSUBQ Y8, Y0, Y0; \
	VPSUBQ Y9, Y1, Y1; \
	VPSUBQ Y10, Y2, Y2; \
	VPSUBQ Y11, Y3, Y3; \
	ADDQ   $256, DX

// func placeAVX2(out *placeLanes, own *lanes, earlier, later []lanes)
TEXT ·placeAVX2(SB), NOSPLIT, $0-64
	MOVQ out+0(FP), DI
	MOVQ own+8(FP), SI
	XORQ AX, AX // the offset of the half of the batch in hand

half:
	VMOVUPD 0(SI)(AX*1), Y4
	VMOVUPD 32(SI)(AX*1), Y5
	VMOVUPD 64(SI)(AX*1), Y6
	VMOVUPD 96(SI)(AX*1), Y7
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	MOVQ earlier_base+16(FP), DX
	MOVQ earlier_len+24(FP), CX
	ADDQ AX, DX
	JMP  nextEarlier

countEarlier:
	COUNT(LESS_OR_EQUAL)

nextEarlier:
	DECQ CX
	JGE  countEarlier
	MOVQ later_base+40(FP), DX
	MOVQ later_len+48(FP), CX
	ADDQ AX, DX
	JMP  nextLater

countLater:
	COUNT(LESS)

nextLater:
	DECQ CX
	JGE  countLater
	VMOVDQU Y0, 0(DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	VMOVDQU Y2, 64(DI)(AX*1)
	VMOVDQU Y3, 96(DI)(AX*1)
	ADDQ $128, AX
	CMPQ AX, $256
	JLT  half
	VZEROUPPER
	RET
