/* Keccak with a lane in each of NEON's 32 registers. */
#include "hash/kernels.h"

#if CTP_AARCH64_IMPLS
/* Plain NEON would lose to AArch64's own words, so this takes the SHA-3 instructions of ARMv8.2. */
#include <arm_neon.h>

typedef uint64x2_t lane;

#define KECCAK ctp_keccak_aarch64
#define TARGET CTP_FOR_SHA3
#define LOAD(bytes) vreinterpretq_u64_u8(vcombine_u8(vld1_u8(bytes), vdup_n_u8(0)))
#define STORE(bytes, a) vst1_u8(bytes, vget_low_u8(vreinterpretq_u8_u64(a)))
#define CONSTANT vld1q_dup_u64
#define XOR veorq_u64
#define XOR3 veor3q_u64
#define CHI(a, b, c) vbcaxq_u64(a, c, b)
#define XOR_ROTATED vrax1q_u64
#define ROTATED_XOR(a, b, bits) vxarq_u64(a, b, 64 - (bits))
#include "hash/keccak.h"

#elif CTP_ARMV7_IMPLS
#include "hash/armv7.h"

typedef doubleword lane;

#define KECCAK ctp_keccak_armv7
#define TARGET CTP_FOR_NEON
#define LOAD vld1_u8
#define STORE vst1_u8
#define CONSTANT(pointer) LOAD((const uint8_t *)(pointer))
#define XOR veor_u8
#define XOR3(a, b, c) XOR(XOR(a, b), c)
#define CHI(a, b, c) XOR(a, vbic_u8(c, b))
#define XOR_ROTATED(a, b) XOR(a, ROTATE_DOUBLEWORD(b, 63))
#define ROTATED_XOR(a, b, bits) ROTATE_DOUBLEWORD(XOR(a, b), 64 - (bits))
#include "hash/keccak.h"
#endif
