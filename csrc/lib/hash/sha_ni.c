/* SHA-1 and SHA-256 with x86's SHA instructions. A schedule is a ring of four vectors. */
#include "hash/kernels.h"

#if CTP_X86_IMPLS
#include <immintrin.h>

CTP_INLINE CTP_FOR_SHA __m128i load(const void *in) {
    return _mm_loadu_si128(in);
}

CTP_INLINE CTP_FOR_SHA __m128i reverse_words(__m128i x) {
    return _mm_shuffle_epi32(x, 0x1b);
}

/* The instruction takes the stage as a literal. */
CTP_INLINE CTP_FOR_SHA __m128i four_sha1_rounds(__m128i abcd, __m128i inputs, int stage) {
    return stage == 0   ? _mm_sha1rnds4_epu32(abcd, inputs, 0)
           : stage == 1 ? _mm_sha1rnds4_epu32(abcd, inputs, 1)
           : stage == 2 ? _mm_sha1rnds4_epu32(abcd, inputs, 2)
                        : _mm_sha1rnds4_epu32(abcd, inputs, 3);
}

/* The first word of anything is in the top lane. */
CTP_FOR_SHA void ctp_sha1_ni(ctp_hash_state *state, const uint8_t *blocks, size_t length) {
    const __m128i order = _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f);
    __m128i abcd = reverse_words(load(state));
    __m128i e = _mm_set_epi32((int)state->words32[4], 0, 0, 0);
    for (; length > 0; length -= 64, blocks += 64) {
        __m128i ring[4], now = abcd, earlier = abcd;
        CTP_UNROLL(4)
        for (int stage = 0; stage < 4; stage++) {
            CTP_UNROLL(5)
            for (size_t step = 0; step < 5; step++) {
                const size_t i = 5 * (size_t)stage + step;
                if (i < 4) {
                    ring[i] = _mm_shuffle_epi8(load(blocks + 16 * i), order);
                } else {
                    const __m128i partial = _mm_sha1msg1_epu32(ring[i & 3], ring[(i + 1) & 3]);
                    ring[i & 3] =
                        _mm_sha1msg2_epu32(partial ^ ring[(i + 2) & 3], ring[(i + 3) & 3]);
                }
                /* e is the a of four rounds ago, rotated. */
                const __m128i inputs =
                    i == 0 ? _mm_add_epi32(e, ring[0]) : _mm_sha1nexte_epu32(earlier, ring[i & 3]);
                earlier = now;
                now = four_sha1_rounds(now, inputs, stage);
            }
        }
        e = _mm_sha1nexte_epu32(earlier, e);
        abcd = _mm_add_epi32(abcd, now);
    }
    _mm_storeu_si128((__m128i *)state, reverse_words(abcd));
    state->words32[4] = (uint32_t)_mm_extract_epi32(e, 3);
}

CTP_FOR_SHA void ctp_sha256_ni(ctp_hash_state *state, const uint8_t *blocks, size_t length) {
    const __m128i order = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    const __m128i abcd = load(state->words32), efgh = load(state->words32 + 4);
    __m128i abef = reverse_words(_mm_unpacklo_epi64(abcd, efgh));
    __m128i cdgh = reverse_words(_mm_unpackhi_epi64(abcd, efgh));
    for (; length > 0; length -= 64, blocks += 64) {
        __m128i ring[4], front = abef, back = cdgh;
        CTP_UNROLL(16)
        for (size_t i = 0; i < 16; i++) {
            if (i < 4) {
                ring[i] = _mm_shuffle_epi8(load(blocks + 16 * i), order);
            } else {
                const __m128i last = ring[(i + 3) & 3];
                const __m128i partial =
                    _mm_add_epi32(_mm_sha256msg1_epu32(ring[i & 3], ring[(i + 1) & 3]),
                                  _mm_alignr_epi8(last, ring[(i + 2) & 3], 4));
                ring[i & 3] = _mm_sha256msg2_epu32(partial, last);
            }
            const __m128i inputs = _mm_add_epi32(ring[i & 3], load(ctp_sha256_constants + 4 * i));
            back = _mm_sha256rnds2_epu32(back, front, inputs);
            front = _mm_sha256rnds2_epu32(front, back, _mm_shuffle_epi32(inputs, 0x0e));
        }
        abef = _mm_add_epi32(abef, front);
        cdgh = _mm_add_epi32(cdgh, back);
    }
    abef = reverse_words(abef);
    cdgh = reverse_words(cdgh);
    _mm_storeu_si128((__m128i *)state, _mm_unpacklo_epi64(abef, cdgh));
    _mm_storeu_si128((__m128i *)state + 1, _mm_unpackhi_epi64(abef, cdgh));
}
#endif
