/* Bitsliced AES, which needs no table and no AES instruction. It runs four blocks at once, or two
 * with 32-bit words.
 *
 * Plane i holds bit i of every byte. Within it a row takes a quarter, and within that a column
 * takes one bit for each block. ShiftRows is never done (Adomnicai and Peyrin's fixslicing): after
 * n rounds the state has a skew of n, which means that a byte's true column lies n columns further
 * right for each row down. MixColumns and the round keys allow for that.
 */
#include "cipher/kernels.h"
#include "common/endian.h"

#include <string.h>

typedef size_t plane;
#include "cipher/aes_sbox.h"

enum { BITS = 8 * sizeof(plane), ROW = BITS / 4, BLOCKS = BITS / 16, BATCH_BYTES = 16 * BLOCKS };
_Static_assert(BITS == 32 || BITS == 64, "a plane must have 32 or 64 bits");

/* The pattern, in every field of this many bits. */
#define IN_EACH(bits, pattern) ((plane) - 1 / (((plane)1 << (bits)) - 1) * (pattern))

CTP_INLINE plane rotate(plane x, unsigned bits) {
    return x >> (bits & (BITS - 1)) | x << (-bits & (BITS - 1));
}

/* Swap the masked bits of b with those of a that lie `shift` higher. They may be one word. */
CTP_INLINE void swap_bits(plane *a, plane *b, plane mask, int shift) {
    const plane differences = (*a >> shift ^ *b) & mask;
    *b ^= differences;
    *a ^= differences << shift;
}

/* Bit i of each byte of word j changes places with bit j of that byte of word i. */
static void transpose(plane p[8]) {
    static const plane MASKS[3] = {IN_EACH(8, 0x55), IN_EACH(8, 0x33), IN_EACH(8, 0x0f)};
    CTP_UNROLL(3)
    for (int level = 0; level < 3; level++) {
        CTP_UNROLL(8)
        for (int i = 0; i < 8; i++) {
            if (!(i >> level & 1)) {
                swap_bits(&p[i], &p[i + (1 << level)], MASKS[level], 1 << level);
            }
        }
    }
}

/* Before the transposition, a 64-bit word has the bytes of columns c and c + 2 in turn. */
static void slice(plane p[8], const uint8_t *blocks, size_t stride) {
    CTP_UNROLL(8)
    for (size_t i = 0; i < 8; i++) {
        const uint8_t *const column =
            blocks + stride * (i & (BLOCKS - 1)) + 4 * (i >> (BLOCKS / 2));
        p[i] = load_le32(column);
        if (BITS == 64) {
            p[i] |= (plane)load_le32(column + 8) << (BITS / 2);
            swap_bits(&p[i], &p[i], 0xffff0000, 16);
            swap_bits(&p[i], &p[i], (plane)0xff000000ff00, 8);
        }
    }
    transpose(p);
}

static void unslice(uint8_t blocks[BATCH_BYTES], plane p[8]) {
    transpose(p);
    CTP_UNROLL(8)
    for (size_t i = 0; i < 8; i++) {
        uint8_t *const column = blocks + 16 * (i & (BLOCKS - 1)) + 4 * (i >> (BLOCKS / 2));
        if (BITS == 64) {
            swap_bits(&p[i], &p[i], (plane)0xff000000ff00, 8);
            swap_bits(&p[i], &p[i], 0xffff0000, 16);
            store_le32(column + 8, (uint32_t)(p[i] >> (BITS / 2)));
        }
        store_le32(column, (uint32_t)p[i]);
    }
}

/* Each byte takes the one that is `rows` below it in its true column. */
CTP_INLINE plane below(plane x, unsigned rows, unsigned skew) {
    const unsigned across = (rows * skew & 3) * BLOCKS;
    const plane unwrapped = IN_EACH(ROW, 1) * (((plane)1 << (ROW - across)) - 1);
    const plane moved = rotate(x, rows * ROW + across);
    return (moved & unwrapped) | (rotate(moved, BITS - ROW) & ~unwrapped);
}

/* Multiply each byte by x, modulo x^8 + x^4 + x^3 + x + 1. */
CTP_INLINE void times_x(plane p[8]) {
    const plane top = p[7];
    p[7] = p[6], p[6] = p[5], p[5] = p[4], p[4] = p[3] ^ top;
    p[3] = p[2] ^ top, p[2] = p[1], p[1] = p[0] ^ top, p[0] = top;
}

/* 2a + 3b + c + d = 2(a + b) + b + (c + d). */
CTP_INLINE_UNLESS_SMALL void mix_with_skew(plane p[8], unsigned skew) {
    plane pairs[8];
    CTP_UNROLL(8)
    for (int i = 0; i < 8; i++) {
        const plane next = below(p[i], 1, skew);
        pairs[i] = p[i] ^ next;
        p[i] = next ^ below(pairs[i], 2, skew);
    }
    times_x(pairs);
    CTP_UNROLL(8)
    for (int i = 0; i < 8; i++) {
        p[i] ^= pairs[i];
    }
}

/* A copy for each skew has constant masks, and the even ones need fewer. */
static void mix_columns(plane p[8], unsigned skew) {
    switch (skew & 3) {
    case 0:
        mix_with_skew(p, 0);
        break;
    case 1:
        mix_with_skew(p, 1);
        break;
    case 2:
        mix_with_skew(p, 2);
        break;
    default:
        mix_with_skew(p, 3);
    }
}

/* The inverse of MixColumns is itself after a + 4(a + c). */
static void unmix_columns(plane p[8], unsigned skew) {
    plane pairs[8];
    for (int i = 0; i < 8; i++) {
        pairs[i] = p[i] ^ below(p[i], 2, skew);
    }
    times_x(pairs);
    times_x(pairs);
    for (int i = 0; i < 8; i++) {
        p[i] ^= pairs[i];
    }
    mix_columns(p, skew);
}

CTP_INLINE void add_key(plane p[8], const plane key[8]) {
    CTP_UNROLL(8)
    for (int i = 0; i < 8; i++) {
        p[i] ^= key[i];
    }
}

/* 10 and 14 rounds leave a skew of 2, which swapping the halves of the odd rows makes or mends. */
static void toggle_last_skew(plane p[8], unsigned rounds) {
    const plane half_row = ((plane)1 << (ROW / 2)) - 1;
    for (int i = 0; i < 8 && rounds != 12; i++) {
        swap_bits(&p[i], &p[i], IN_EACH(BITS / 2, half_row << ROW), ROW / 2);
    }
}

typedef struct {
    plane round[15][8];
    unsigned rounds;
} sliced_key;

static void slice_key(sliced_key *sliced, const ctp_aes_key *key) {
    sliced->rounds = key->rounds;
    for (unsigned round = 0; round <= sliced->rounds; round++) {
        uint8_t skewed[16];
        CTP_UNROLL(16)
        for (unsigned i = 0; i < 16; i++) {
            skewed[i] = key->round_keys[round][(i - 4 * round * (i & 3)) & 15];
        }
        slice(sliced->round[round], skewed, 0);
    }
}

static void encrypt(plane p[8], const sliced_key *key) {
    add_key(p, key->round[0]);
    for (unsigned round = 1; round <= key->rounds; round++) {
        substitute_planes(p);
        if (round < key->rounds) {
            mix_columns(p, round);
        }
        add_key(p, key->round[round]);
    }
    toggle_last_skew(p, key->rounds);
}

static void decrypt(plane p[8], const sliced_key *key) {
    toggle_last_skew(p, key->rounds);
    for (unsigned round = key->rounds; round > 0; round--) {
        add_key(p, key->round[round]);
        if (round < key->rounds) {
            unmix_columns(p, round);
        }
        unsubstitute_planes(p);
    }
    add_key(p, key->round[0]);
}

static void run(aes_mode mode, uint8_t *out, const uint8_t *in, size_t count,
                const ctp_aes_key *key, const uint8_t *counter) {
    sliced_key sliced;
    slice_key(&sliced, key);
    for (size_t done = 0; done < count; done += BLOCKS) {
        const size_t length = count - done < BLOCKS ? 16 * (count - done) : BATCH_BYTES;
        uint8_t batch[BATCH_BYTES] = {0};
        plane p[8];
        if (mode == AES_COUNT) {
            for (size_t i = 0; i < BLOCKS; i++) {
                memcpy(batch + 16 * i, counter, 12);
                store_be32(batch + 16 * i + 12, load_be32(counter + 12) + (uint32_t)(done + i));
            }
        } else {
            memcpy(batch, in, length);
        }
        slice(p, batch, 16);
        (mode == AES_DECRYPT ? decrypt : encrypt)(p, &sliced);
        unslice(batch, p);
        for (size_t i = 0; i < length; i += 4) {
            store_le32(out + i, load_le32(batch + i) ^ (mode == AES_COUNT ? load_le32(in + i) : 0));
        }
        in += length;
        out += length;
    }
}

static uint32_t substitute(uint32_t bytes) {
    plane p[8];
    for (int i = 0; i < 8; i++) {
        p[i] = bytes >> i;
    }
    substitute_planes(p);
    bytes = 0;
    for (int i = 0; i < 8; i++) {
        bytes |= ((uint32_t)p[i] & 0x01010101) << i;
    }
    return bytes;
}

const aes_impl ctp_aes_bitsliced = {substitute, run};
