/* SHA-512 in NEON registers. The schedule is a ring of eight pairs of words. */
#include "hash/sha512.h"

#if CTP_NEON_IMPLS
#include <arm_neon.h>

CTP_INLINE CTP_FOR_NEON void load_block(uint64x2_t ring[8], const uint8_t *block) {
    CTP_UNROLL(8)
    for (size_t i = 0; i < 8; i++) {
        ring[i] = vreinterpretq_u64_u8(vrev64q_u8(vld1q_u8(block + 16 * i)));
    }
}
#endif

#if CTP_AARCH64_IMPLS
/* Plain NEON would lose to AArch64's own words, so this takes the instructions of ARMv8.2. */

/* Two rounds. The pairs (a, b), (c, d), (e, f) and (g, h) stay put, and their names move. */
CTP_INLINE CTP_FOR_SHA3 void mix(uint64x2_t v[4], int i, uint64x2_t input) {
    const uint64x2_t ab = v[-i & 3], cd = v[(1 - i) & 3], ef = v[(2 - i) & 3], gh = v[(3 - i) & 3];
    const uint64x2_t sums =
        vsha512hq_u64(gh + vextq_u64(input, input, 1), vextq_u64(ef, gh, 1), vextq_u64(cd, ef, 1));
    v[(1 - i) & 3] = cd + sums;
    v[(3 - i) & 3] = vsha512h2q_u64(sums, cd, ab);
}

CTP_FOR_SHA3 void ctp_sha512_aarch64(ctp_hash_state *state, const uint8_t *blocks, size_t length) {
    word *const h = state->words64;
    for (; length > 0; length -= BLOCK_BYTES, blocks += BLOCK_BYTES) {
        uint64x2_t ring[8];
        uint64x2_t v[4] = {vld1q_u64(h), vld1q_u64(h + 2), vld1q_u64(h + 4), vld1q_u64(h + 6)};
        load_block(ring, blocks);
        CTP_UNROLL(40)
        for (int i = 0; i < ROUNDS / 2; i++) {
            if (i >= 8) {
                ring[i & 7] = vsha512su1q_u64(vsha512su0q_u64(ring[i & 7], ring[(i + 1) & 7]),
                                              ring[(i + 7) & 7],
                                              vextq_u64(ring[(i + 4) & 7], ring[(i + 5) & 7], 1));
            }
            mix(v, i, ring[i & 7] + vld1q_u64(CONSTANTS + 2 * i));
        }
        CTP_UNROLL(4)
        for (size_t i = 0; i < 4; i++) {
            vst1q_u64(h + 2 * i, vld1q_u64(h + 2 * i) + v[i]);
        }
    }
}

#elif CTP_ARMV7_IMPLS
#include "hash/armv7.h"

#undef ROTATE
#define ROTATE(x, bits) vsriq_n_u64(vshlq_n_u64(x, 64 - (bits)), x, bits)

CTP_INLINE CTP_FOR_NEON void advance(uint64x2_t ring[8], int i) {
    const uint64x2_t x = vextq_u64(ring[i], ring[(i + 1) & 7], 1), y = ring[(i + 7) & 7];
    ring[i] +=
        SMALL_SIGMA_0(x) + vextq_u64(ring[(i + 4) & 7], ring[(i + 5) & 7], 1) + SMALL_SIGMA_1(y);
}

#undef ROTATE
#define ROTATE ROTATE_DOUBLEWORD
#define add add_doublewords

/* One round. The variables stay put, and their names move. */
CTP_INLINE CTP_FOR_NEON void mix(doubleword v[8], int i, doubleword input) {
    const doubleword a = v[-i & 7], b = v[(1 - i) & 7], e = v[(4 - i) & 7];
    const doubleword chosen = vbsl_u8(e, v[(5 - i) & 7], v[(6 - i) & 7]);
    const doubleword sum = add(add(add(v[(7 - i) & 7], input), chosen), BIG_SIGMA_1(e));
    v[(3 - i) & 7] = add(v[(3 - i) & 7], sum);
    v[(7 - i) & 7] = add(add(sum, vbsl_u8(a ^ b, v[(2 - i) & 7], b)), BIG_SIGMA_0(a));
}

CTP_FOR_NEON void ctp_sha512_armv7(ctp_hash_state *state, const uint8_t *blocks, size_t length) {
    uint8_t *const h = (uint8_t *)state;
    for (; length > 0; length -= BLOCK_BYTES, blocks += BLOCK_BYTES) {
        uint64x2_t ring[8];
        doubleword v[8];
        load_block(ring, blocks);
        CTP_UNROLL(8)
        for (size_t i = 0; i < 8; i++) {
            v[i] = vld1_u8(h + 8 * i);
        }
        for (int done = 0; done < ROUNDS; done += 16) {
            CTP_UNROLL(8)
            for (int i = 0; i < 8; i++) {
                if (done > 0) {
                    advance(ring, i);
                }
                const uint8x16_t inputs =
                    vreinterpretq_u8_u64(ring[i] + vld1q_u64(CONSTANTS + done + 2 * i));
                mix(v, 2 * i, vget_low_u8(inputs));
                mix(v, 2 * i + 1, vget_high_u8(inputs));
            }
        }
        CTP_UNROLL(8)
        for (size_t i = 0; i < 8; i++) {
            vst1_u8(h + 8 * i, add(vld1_u8(h + 8 * i), v[i]));
        }
    }
}
#endif
