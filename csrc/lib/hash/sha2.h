/* The portable compression function of SHA-2, for either word.
 * Define WORD_BITS, ROUNDS, CONSTANTS and the four sigma functions before including this. */

/* The schedule is a ring of the last 16 words: word i is replaced by word i + 16. */
CTP_INLINE word next_word(word ring[16], int i) {
    const word x = ring[(i + 1) & 15];
    const word y = ring[(i + 14) & 15];
    return ring[i & 15] += SMALL_SIGMA_0(x) + ring[(i + 9) & 15] + SMALL_SIGMA_1(y);
}

/* One round. Rather than move the eight variables, it rotates their indices by i. */
CTP_INLINE void mix(word v[8], int i, word input) {
    const word a = v[-i & 7];
    const word e = v[(4 - i) & 7];
    const word sum =
        v[(7 - i) & 7] + input + choose(e, v[(5 - i) & 7], v[(6 - i) & 7]) + BIG_SIGMA_1(e);
    v[(3 - i) & 7] += sum;
    v[(7 - i) & 7] = sum + majority(a, v[(1 - i) & 7], v[(2 - i) & 7]) + BIG_SIGMA_0(a);
}

CTP_OUT_OF_LINE void compress_portable(ctp_hash_state *state, const uint8_t *blocks,
                                       size_t length) {
    for (; length > 0; length -= BLOCK_BYTES, blocks += BLOCK_BYTES) {
        word ring[16];
        word v[8];
        CTP_UNROLL(8)
        for (int i = 0; i < 8; i++) {
            v[i] = state->WORDS[i];
        }
#if CTP_SMALL
        for (int i = 0; i < ROUNDS; i++) {
            const word input =
                i < 16 ? (ring[i] = load_word(blocks + sizeof(word) * i)) : next_word(ring, i);
            mix(v, i, input + CONSTANTS[i]);
        }
#else
        CTP_UNROLL(16)
        for (int i = 0; i < 16; i++) {
            ring[i] = load_word(blocks + sizeof(word) * i);
            mix(v, i, ring[i] + CONSTANTS[i]);
        }
        for (int done = 16; done < ROUNDS; done += 16) {
            CTP_UNROLL(16)
            for (int i = 0; i < 16; i++) {
                mix(v, i, next_word(ring, i) + CONSTANTS[done + i]);
            }
        }
#endif
        CTP_UNROLL(8)
        for (int i = 0; i < 8; i++) {
            state->WORDS[i] += v[i];
        }
    }
}

/* The fields of a ctp_hash but its start. */
#define SHA2(bytes, number)                                                                        \
    .digest_bytes = (bytes), .block_bytes = BLOCK_BYTES, NIST_HASH(number), MERKLE_DAMGARD(compress)
