// MD5 (RFC 1321) with one message in each of the eight 32-bit lanes. Y0 to Y3 hold the state,
// the frame holds word n of all lanes at 32n, and AX points at the next step.

// LOAD puts 16 bytes of one block, at offset CX, in the low half of y, and those of the block four lanes on in the high half.
#define LOAD(lane, x, y) \
	MOVQ (8*lane)(BX), SI; \
	MOVQ (8*lane+32)(BX), DI; \
	VMOVDQU (SI)(CX*1), x; \
	VINSERTI128 $1, (DI)(CX*1), y, y

// The function of each round, into Y4. They take b last, since the step before has only just made it.
#define F(b, c, d) VPXOR c, d, Y4; VPAND b, Y4, Y4; VPXOR d, Y4, Y4
#define G(b, c, d) VPANDN c, d, Y5; VPAND b, d, Y4; VPOR Y5, Y4, Y4
#define H(b, c, d) VPXOR c, d, Y4; VPXOR b, Y4, Y4
#define I(b, c, d) VPXOR Y6, d, Y4; VPOR b, Y4, Y4; VPXOR c, Y4, Y4

#define STEP(a, b, shift) \
	VPBROADCASTD (AX), Y5; \
	MOVL 4(AX), DX; \
	ADDQ $8, AX; \
	VPADDD (R8)(DX*1), Y5, Y5; \
	VPADDD Y5, a, a; \
	VPADDD Y4, a, a; \
	VPSLLD $shift, a, Y4; \
	VPSRLD $(32-shift), a, a; \
	VPOR Y4, a, a; \
	VPADDD b, a, a

#define FOUR(function, s1, s2, s3, s4) \
	function(Y1, Y2, Y3); STEP(Y0, Y1, s1); \
	function(Y0, Y1, Y2); STEP(Y3, Y0, s2); \
	function(Y3, Y0, Y1); STEP(Y2, Y3, s3); \
	function(Y2, Y3, Y0); STEP(Y1, Y2, s4)

#define ROUND(function, s1, s2, s3, s4) \
	FOUR(function, s1, s2, s3, s4); FOUR(function, s1, s2, s3, s4); \
	FOUR(function, s1, s2, s3, s4); FOUR(function, s1, s2, s3, s4)

// func md5Blocks(state *md5State, blocks *[lanes]*byte, steps *[64]md5Step)
TEXT ·md5Blocks(SB), 0, $512-24
	MOVQ state+0(FP), R9
	MOVQ blocks+8(FP), BX
	MOVQ steps+16(FP), AX
	LEAQ 0(SP), R8
	XORQ CX, CX

transpose:
	LOAD(0, X0, Y0)
	LOAD(1, X1, Y1)
	LOAD(2, X2, Y2)
	LOAD(3, X3, Y3)
	VPUNPCKLDQ  Y1, Y0, Y4
	VPUNPCKHDQ  Y1, Y0, Y5
	VPUNPCKLDQ  Y3, Y2, Y6
	VPUNPCKHDQ  Y3, Y2, Y7
	VPUNPCKLQDQ Y6, Y4, Y0
	VPUNPCKHQDQ Y6, Y4, Y1
	VPUNPCKLQDQ Y7, Y5, Y2
	VPUNPCKHQDQ Y7, Y5, Y3
	VMOVDQU     Y0, 0(R8)(CX*8)
	VMOVDQU     Y1, 32(R8)(CX*8)
	VMOVDQU     Y2, 64(R8)(CX*8)
	VMOVDQU     Y3, 96(R8)(CX*8)
	ADDQ        $16, CX
	CMPQ        CX, $64
	JB          transpose

	VMOVDQU  0(R9), Y0
	VMOVDQU  32(R9), Y1
	VMOVDQU  64(R9), Y2
	VMOVDQU  96(R9), Y3
	VPCMPEQD Y6, Y6, Y6
	ROUND(F, 7, 12, 17, 22)
	ROUND(G, 5, 9, 14, 20)
	ROUND(H, 4, 11, 16, 23)
	ROUND(I, 6, 10, 15, 21)
	VPADDD   0(R9), Y0, Y0
	VPADDD   32(R9), Y1, Y1
	VPADDD   64(R9), Y2, Y2
	VPADDD   96(R9), Y3, Y3
	VMOVDQU  Y0, 0(R9)
	VMOVDQU  Y1, 32(R9)
	VMOVDQU  Y2, 64(R9)
	VMOVDQU  Y3, 96(R9)
	VZEROUPPER
	RET
