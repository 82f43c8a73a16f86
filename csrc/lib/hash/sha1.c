/* SHA-1: its portable compression function, and the choice of a faster one. */
#define WORD_BITS 32
#include "hash/words.h"

/* 2^30 times the square roots of 2, 3, 5 and 10. */
const uint32_t ctp_sha1_constants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};

CTP_INLINE word rotate_left(word x, int bits) {
    return ROTATE(x, WORD_BITS - bits);
}

/* The schedule is a ring of the last 16 words. */
CTP_INLINE word next_word(word ring[16], int i) {
    return ring[i & 15] = rotate_left(
               ring[i & 15] ^ ring[(i + 2) & 15] ^ ring[(i + 8) & 15] ^ ring[(i + 13) & 15], 1);
}

CTP_OUT_OF_LINE void compress_portable(ctp_hash_state *state, const uint8_t *blocks,
                                       size_t length) {
    word *const h = state->WORDS;
    for (; length > 0; length -= BLOCK_BYTES, blocks += BLOCK_BYTES) {
        word ring[16];
        word a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
        CTP_UNROLL(4)
        for (int stage = 0; stage < 4; stage++) {
            CTP_UNROLL(20)
            for (int i = 20 * stage; i < 20 * stage + 20; i++) {
                const word input =
                    i < 16 ? (ring[i] = load_word(blocks + sizeof(word) * i)) : next_word(ring, i);
                const word mixed = stage == 0   ? choose(b, c, d)
                                   : stage == 2 ? majority(b, c, d)
                                                : b ^ c ^ d;
                const word sum = e + input + ctp_sha1_constants[stage] + mixed + rotate_left(a, 5);
                e = d, d = c, c = rotate_left(b, 30), b = a, a = sum;
            }
        }
        h[0] += a, h[1] += b, h[2] += c, h[3] += d, h[4] += e;
    }
}

static void compress(ctp_hash_state *state, const uint8_t *blocks, size_t length) {
    compression *impl = compress_portable;
#if CTP_X86_IMPLS
    impl = ctp_cpu_has(CTP_CPU_SHA) ? ctp_sha1_ni : impl;
#elif CTP_AARCH64_IMPLS
    impl = ctp_cpu_has(CTP_CPU_SHA) ? ctp_sha1_aarch64 : impl;
#endif
    impl(state, blocks, length);
}

const ctp_hash ctp_hash_sha1 = {
    .digest_bytes = 20,
    .block_bytes = BLOCK_BYTES,
    .oid_bytes = 5,
    .oid = {0x2b, 14, 3, 2, 26},
    .start.words32 = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0},
    MERKLE_DAMGARD(compress),
};
