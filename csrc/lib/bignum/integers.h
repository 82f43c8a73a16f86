/* Multi-precision unsigned integers in constant time, as arrays of words with the lowest first.
 * Counts of words are public, and contents secret. A condition is a word that holds 0 or 1. An
 * output may be an input, except in products. */
#ifndef CTPERF_BIGNUM_INTEGERS_H
#define CTPERF_BIGNUM_INTEGERS_H

#include "words.h"

#include "common/dispatch.h"
#include "common/word.h"

#include <ctperf/bignum.h>
#include <ctperf/declassify.h>
#include <string.h>

#if WORD_BITS == 64
typedef ctp_uint128 wide;
#define add_with_carry ctp_addc64
#define subtract_with_borrow ctp_subb64
#else
typedef uint64_t wide;
#define add_with_carry ctp_addc32
#define subtract_with_borrow ctp_subb32
#endif

enum {
    WORD_BYTES = WORD_BITS / 8,
    MAX_WORDS = CTP_BIGNUM_MAX_BYTES / WORD_BYTES,
    /* Moduli are padded to whole blocks: what the registers of x86-64 hold at a time. */
    BLOCK_BITS = 512,
    BLOCK_WORDS = BLOCK_BITS / WORD_BITS,
};

typedef word number[MAX_WORDS];
typedef word double_number[2 * MAX_WORDS];

/* Marks a value as public for audits, and returns it. */
CTP_INLINE word declassify(word value) {
    CTPERF_DECLASSIFY(&value, sizeof value);
    return value;
}

/* The number of words that hold so many bits, rounded up to whole blocks. */
CTP_INLINE size_t words_for(size_t bits) {
    return (bits + BLOCK_BITS - 1) / BLOCK_BITS * BLOCK_WORDS;
}

CTP_INLINE size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

CTP_INLINE void copy(word *out, const word *x, size_t count) {
    memcpy(out, x, count * sizeof *x);
}

CTP_INLINE void set_word(word *out, word value, size_t count) {
    memset(out, 0, count * sizeof *out);
    out[0] = value;
}

/* From big-endian bytes that make whole words. */
CTP_OUT_OF_LINE void load_words(word *out, const uint8_t *bytes, size_t length) {
    for (; length > 0; length -= WORD_BYTES) {
        const uint8_t *first = bytes + length - WORD_BYTES;
        word value = 0;
#pragma GCC unroll 8
        for (int i = 0; i < WORD_BYTES; i++) {
            value = value << 8 | first[i];
        }
        *out++ = value;
    }
}

/* From any big-endian bytes. Returns 0 if there are too many. */
CTP_OUT_OF_LINE int load(number out, const uint8_t *bytes, size_t length) {
    set_word(out, 0, MAX_WORDS);
    if (length > CTP_BIGNUM_MAX_BYTES) {
        return 0;
    }
    const size_t odd = length % WORD_BYTES;
    load_words(out, bytes + odd, length - odd);
    for (size_t i = 0; i < odd; i++) {
        out[length / WORD_BYTES] = out[length / WORD_BYTES] << 8 | bytes[i];
    }
    return 1;
}

CTP_OUT_OF_LINE void store(uint8_t *bytes, size_t length, const word *x) {
    for (; length >= WORD_BYTES; length -= WORD_BYTES) {
        const word value = *x++;
        uint8_t *first = bytes + length - WORD_BYTES;
#pragma GCC unroll 8
        for (int i = 0; i < WORD_BYTES; i++) {
            first[i] = (uint8_t)(value >> (8 * (WORD_BYTES - 1 - i)));
        }
    }
    for (size_t i = 0; i < length; i++) {
        bytes[i] = (uint8_t)(*x >> (8 * (length - 1 - i)));
    }
}

/* Sums, differences and is_below take whole blocks. Within one the carry can stay in its flag,
 * provided that no masking comes in between. */
#define EACH_OF_BLOCK _Pragma("GCC unroll 16") for (int j = 0; j < BLOCK_WORDS; j++)

CTP_INLINE void mask_block(word out[BLOCK_WORDS], const word *x, word mask) {
    EACH_OF_BLOCK {
        out[j] = x[j] & mask;
    }
}

/* out = a + (b & mask). Returns the carry. */
CTP_OUT_OF_LINE word add_masked(word *out, const word *a, const word *b, word mask, size_t count) {
    word carry = 0, block[BLOCK_WORDS];
    for (size_t i = 0; i < count; i += BLOCK_WORDS) {
        mask_block(block, b + i, mask);
        EACH_OF_BLOCK {
            out[i + j] = add_with_carry(&carry, a[i + j], block[j], carry);
        }
    }
    return carry;
}

/* out = a - (b & mask). Returns the borrow. */
CTP_OUT_OF_LINE word subtract_masked(word *out, const word *a, const word *b, word mask,
                                     size_t count) {
    word borrow = 0, block[BLOCK_WORDS];
    for (size_t i = 0; i < count; i += BLOCK_WORDS) {
        mask_block(block, b + i, mask);
        EACH_OF_BLOCK {
            out[i + j] = subtract_with_borrow(&borrow, a[i + j], block[j], borrow);
        }
    }
    return borrow;
}

CTP_INLINE word add(word *out, const word *a, const word *b, size_t count) {
    return add_masked(out, a, b, ~(word)0, count);
}

CTP_INLINE word subtract(word *out, const word *a, const word *b, size_t count) {
    return subtract_masked(out, a, b, ~(word)0, count);
}

CTP_OUT_OF_LINE void decrement(word *x, size_t count) {
    word borrow = 1;
    for (size_t i = 0; i < count; i++) {
        x[i] = subtract_with_borrow(&borrow, x[i], 0, borrow);
    }
}

CTP_OUT_OF_LINE word is_below(const word *a, const word *b, size_t count) {
    word borrow = 0;
    for (size_t i = 0; i < count; i += BLOCK_WORDS) {
        EACH_OF_BLOCK {
            subtract_with_borrow(&borrow, a[i + j], b[i + j], borrow);
        }
    }
    return borrow;
}

CTP_OUT_OF_LINE word is_equal(const word *a, const word *b, size_t count) {
    word difference = 0;
    for (size_t i = 0; i < count; i++) {
        difference |= a[i] ^ b[i];
    }
    return is_zero(difference);
}

CTP_OUT_OF_LINE word is_word(const word *x, word value, size_t count) {
    word difference = x[0] ^ value;
    for (size_t i = 1; i < count; i++) {
        difference |= x[i];
    }
    return is_zero(difference);
}

CTP_INLINE word choose(word condition, word if_set, word if_clear) {
    return if_clear ^ (mask_of(condition) & (if_set ^ if_clear));
}

CTP_OUT_OF_LINE void copy_if(word condition, word *out, const word *x, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[i] = choose(condition, x[i], out[i]);
    }
}

/* Makes the bit length public, and nothing else. */
CTP_OUT_OF_LINE size_t declassify_bit_length(const number x) {
    word top = 0;
    word bits = 0;
    for (word i = 0; i < MAX_WORDS; i++) {
        const word empty = is_zero(x[i]);
        top = choose(empty, top, x[i]);
        bits = choose(empty, bits, i * WORD_BITS);
    }
    for (word shift = WORD_BITS / 2; shift > 0; shift /= 2) {
        const word empty = is_zero(top >> shift);
        top = choose(empty, top, top >> shift);
        bits += choose(empty, 0, shift);
    }
    return (size_t)declassify(bits + top);
}

/* x >>= shift, if the condition holds. The shift is public. */
CTP_OUT_OF_LINE void shift_right_if(word condition, word *x, size_t count, size_t shift) {
    for (size_t i = 0; i < count; i++) {
        x[i] = choose(condition, word_at(x, (int)count, (int)(i * WORD_BITS + shift)), x[i]);
    }
}

/* x = 2x + bit. Returns the bit that falls out. */
CTP_OUT_OF_LINE word shift_in(word *x, size_t count, word bit) {
    for (size_t i = 0; i < count; i++) {
        const word next = top_bit(x[i]);
        x[i] = x[i] << 1 | bit;
        bit = next;
    }
    return bit;
}

/* sum += x factor. Returns the word that is carried out. */
CTP_INLINE word add_multiple(word *sum, const word *x, size_t count, word factor) {
    word carry = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const wide total = (wide)x[i] * factor + sum[i] + carry;
        sum[i] = (word)total;
        carry = (word)(total >> WORD_BITS);
    }
    return carry;
}

/* out = addend + a b, in 2 * count words. The addend is the lower half of out. */
CTP_OUT_OF_LINE void add_product(word *out, const word *a, const word *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[count + i] = add_multiple(out + i, a, count, b[i]);
    }
}

/* -1/x modulo 2^WORD_BITS, for odd x. */
CTP_INLINE word negated_inverse(word x) {
    word inverse = (3 * x) ^ 2; /* right in 5 bits, and Newton's step doubles that */
    for (int bits = 5; bits < WORD_BITS; bits *= 2) {
        inverse *= 2 - inverse * x;
    }
    return 0 - inverse;
}

#endif
