/* SHA-1 and SHA-256 with ARMv8's SHA instructions. A schedule is a ring of four vectors. */
#include "hash/kernels.h"

#if CTP_AARCH64_IMPLS
#include <arm_neon.h>

CTP_INLINE uint32x4_t load_words(const uint8_t *in) {
    return vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(in)));
}

CTP_FOR_SHA void ctp_sha1_aarch64(ctp_hash_state *state, const uint8_t *blocks, size_t length) {
    uint32_t *const h = state->words32;
    for (; length > 0; length -= 64, blocks += 64) {
        uint32x4_t ring[4], abcd = vld1q_u32(h);
        uint32_t e = h[4];
        CTP_UNROLL(4)
        for (size_t stage = 0; stage < 4; stage++) {
            CTP_UNROLL(5)
            for (size_t step = 0; step < 5; step++) {
                const size_t i = 5 * stage + step;
                ring[i & 3] = i < 4 ? load_words(blocks + 16 * i)
                                    : vsha1su1q_u32(vsha1su0q_u32(ring[i & 3], ring[(i + 1) & 3],
                                                                  ring[(i + 2) & 3]),
                                                    ring[(i + 3) & 3]);
                const uint32x4_t inputs = ring[i & 3] + vdupq_n_u32(ctp_sha1_constants[stage]);
                const uint32_t next_e = vsha1h_u32(vgetq_lane_u32(abcd, 0));
                abcd = stage == 0   ? vsha1cq_u32(abcd, e, inputs)
                       : stage == 2 ? vsha1mq_u32(abcd, e, inputs)
                                    : vsha1pq_u32(abcd, e, inputs);
                e = next_e;
            }
        }
        vst1q_u32(h, vld1q_u32(h) + abcd);
        h[4] += e;
    }
}

CTP_FOR_SHA void ctp_sha256_aarch64(ctp_hash_state *state, const uint8_t *blocks, size_t length) {
    uint32_t *const h = state->words32;
    for (; length > 0; length -= 64, blocks += 64) {
        uint32x4_t ring[4], abcd = vld1q_u32(h), efgh = vld1q_u32(h + 4);
        CTP_UNROLL(16)
        for (size_t i = 0; i < 16; i++) {
            ring[i & 3] = i < 4 ? load_words(blocks + 16 * i)
                                : vsha256su1q_u32(vsha256su0q_u32(ring[i & 3], ring[(i + 1) & 3]),
                                                  ring[(i + 2) & 3], ring[(i + 3) & 3]);
            const uint32x4_t inputs = ring[i & 3] + vld1q_u32(ctp_sha256_constants + 4 * i);
            const uint32x4_t earlier = abcd;
            abcd = vsha256hq_u32(abcd, efgh, inputs);
            efgh = vsha256h2q_u32(efgh, earlier, inputs);
        }
        vst1q_u32(h, vld1q_u32(h) + abcd);
        vst1q_u32(h + 4, vld1q_u32(h + 4) + efgh);
    }
}
#endif
