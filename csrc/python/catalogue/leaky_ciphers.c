/* Two ciphers as they are usually written, which leak through their tables. They are controls of
 * the audit, and no part of the library. */
#include "common/endian.h"
#include "entry.h"

/* Entry x of the table is the column that MixColumns makes of S(x) and three zeros. */
static uint32_t look_up(const uint8_t *table, uint32_t column, int row) {
    return load_le32(table + 4 * (size_t)(column >> 8 * row & 255));
}

static uint32_t substituted(const uint8_t *table, uint32_t column, int row) {
    return look_up(table, column, row) >> 8 & 255;
}

/* secret: the key and the block, as for aes128_block. public_input: the table. */
CONTROL(aes_tables) {
    uint32_t key[4], state[4], constant = 1;
    for (size_t c = 0; c < 4; c++) {
        key[c] = load_le32(secret + 4 * c);
        state[c] = load_le32(secret + 16 + 4 * c) ^ key[c];
    }
    for (int round = 1; round <= 10; round++) {
        uint32_t next[4] = {0};
        for (int row = 0; row < 4; row++) {
            key[0] ^= substituted(public_input, key[3], (row + 1) & 3) << 8 * row;
            for (int c = 0; c < 4; c++) {
                const uint32_t from = state[(c + row) & 3];
                const uint32_t part = (round < 10 ? look_up : substituted)(public_input, from, row);
                next[c] ^= part << 8 * row | part >> (-8 * row & 31);
            }
        }
        key[0] ^= constant;
        constant = constant << 1 ^ (constant >> 7) * 0x11b;
        for (int c = 0; c < 4; c++) {
            key[c] ^= c > 0 ? key[c - 1] : 0;
            state[c] = next[c] ^ key[c];
        }
    }
    for (size_t c = 0; c < 4; c++) {
        store_le32(out + 4 * c, state[c]);
    }
}

static void swap(uint8_t *a, uint8_t *b) {
    const uint8_t kept = *a;
    *a = *b;
    *b = kept;
}

/* secret: a key of 16 bytes. out: 16 bytes of its stream. */
CONTROL(arcfour) {
    uint8_t state[256], j = 0;
    for (int i = 0; i < 256; i++) {
        state[i] = (uint8_t)i;
    }
    for (int i = 0; i < 256; i++) {
        j += state[i] + secret[i & 15];
        swap(&state[i], &state[j]);
    }
    j = 0;
    for (int i = 1; i <= 16; i++) {
        j += state[i];
        swap(&state[i], &state[j]);
        out[i - 1] = state[(state[i] + state[j]) & 255];
    }
}
