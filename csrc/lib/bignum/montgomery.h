/* Montgomery arithmetic modulo an odd m > 1, with R = 2^(WORD_BITS count). A `ring` holds the
 * modulus and its constants.
 *
 * A multiplication forms the whole product and then reduces it (REDC). That is separated operand
 * scanning (SOS) rather than the interleaved CIOS, in the terms of Koc, Acar and Kaliski,
 * "Analyzing and comparing Montgomery multiplication algorithms" (1996). It lets a square form each
 * cross product only once.
 *
 * Secret: m and every operand, but not m's bit length. Overlap: free.
 */
#ifndef CTPERF_BIGNUM_MONTGOMERY_H
#define CTPERF_BIGNUM_MONTGOMERY_H

#include "integers.h"
#include "kernels.h"

#define HAS_X86_KERNELS (CTP_HAS_adx && WORD_BITS == 64)

typedef struct {
    /* t = a b and t = a^2, in twice the words. */
    void (*product)(word *t, const word *a, const word *b, size_t count);
    void (*square)(word *t, const word *a, size_t count);
    /* out = t/R modulo m, which overwrites t. It is below R, and below t/R + m. */
    void (*reduce)(word *out, word *t, const word *m, size_t count, word factor);
} kernels;

typedef struct {
    number m;         /* zero beyond `count` */
    number r_squared; /* R^2 modulo m */
    word factor;      /* -1/m modulo 2^WORD_BITS */
    size_t bits, count;
    const kernels *kernels;
} ring;

CTP_OUT_OF_LINE void product(word *t, const word *a, const word *b, size_t count) {
    set_word(t, 0, count);
    add_product(t, a, b, count);
}

/* Each product of two different words is formed once, and then all are doubled. */
CTP_OUT_OF_LINE void square(word *t, const word *a, size_t count) {
    set_word(t, 0, count);
    for (size_t i = 0; i < count; i++) {
        t[count + i] = add_multiple(t + 2 * i + 1, a + i + 1, count - i - 1, a[i]);
    }
    word carry = 0;
    word bit = 0;
    for (size_t i = 0; i < count; i++, t += 2) {
        const wide diagonal = (wide)a[i] * a[i];
        const word low = t[0] << 1 | bit;
        const word high = t[1] << 1 | top_bit(t[0]);
        bit = top_bit(t[1]);
        t[0] = add_with_carry(&carry, low, (word)diagonal, carry);
        t[1] = add_with_carry(&carry, high, (word)(diagonal >> WORD_BITS), carry);
    }
}

/* Montgomery reduction (REDC). Step i clears word i, and then stores its carry there, although that
 * belongs `count` words higher. One addition at the end brings all the carries in. */
CTP_OUT_OF_LINE void reduce(word *out, word *t, const word *m, size_t count, word factor) {
    for (size_t i = 0; i < count; i++) {
        t[i] = add_multiple(t + i, m, count, t[i] * factor);
    }
    subtract_masked(out, out, m, mask_of(add(out, t, t + count, count)), count);
}

static const kernels PORTABLE = {product, square, reduce};
#if HAS_X86_KERNELS
static const kernels MULX = {ctp_mulx_product, ctp_mulx_square, ctp_mulx_reduce};
#endif

CTP_INLINE const kernels *current_kernels(void) {
#if HAS_X86_KERNELS
    if (ctp_backend_current() == CTP_BACKEND_ADX) {
        return &MULX;
    }
#endif
    return &PORTABLE;
}

/* Bring x + R carry from below 2m to below m, which here may be even. */
CTP_OUT_OF_LINE void reduce_once(word *x, word carry, const word *m, size_t count) {
    subtract_masked(x, x, m, mask_of(carry | (is_below(x, m, count) ^ 1)), count);
}

/* x = 2x + bit modulo m, which may be even. */
CTP_INLINE void shift_in_modulo(word *x, word bit, const word *m, size_t count) {
    reduce_once(x, shift_in(x, count, bit), m, count);
}

/* out = a b / R, only partly reduced: any operands below R give a result below R. */
CTP_OUT_OF_LINE void loose_multiply(word *out, const word *a, const word *b, const ring *r) {
    double_number t;
    if (a == b) {
        r->kernels->square(t, a, r->count);
    } else {
        r->kernels->product(t, a, b, r->count);
    }
    r->kernels->reduce(out, t, r->m, r->count, r->factor);
}

/* out = a b / R, below m. Requires: a or b is below m. */
CTP_INLINE void montgomery_multiply(word *out, const word *a, const word *b, const ring *r) {
    loose_multiply(out, a, b, r);
    reduce_once(out, 0, r->m, r->count);
}

/* out = x R and out = x / R, below m, for any x below R. */
CTP_INLINE void to_montgomery(word *out, const word *x, const ring *r) {
    montgomery_multiply(out, x, r->r_squared, r);
}

CTP_OUT_OF_LINE void from_montgomery(word *out, const word *x, const ring *r) {
    double_number t;
    copy(t, x, r->count);
    set_word(t + r->count, 0, r->count);
    r->kernels->reduce(out, t, r->m, r->count, r->factor);
    reduce_once(out, 0, r->m, r->count);
}

/* out = a b, below m, for any a and b below R. */
CTP_OUT_OF_LINE void multiply_modulo(word *out, const word *a, const word *b, const ring *r) {
    loose_multiply(out, a, b, r);
    to_montgomery(out, out, r);
}

/* These two require operands below m. */
CTP_INLINE void add_modulo(word *out, const word *a, const word *b, const ring *r) {
    CTP_ASSERT(is_below(a, r->m, r->count) && is_below(b, r->m, r->count));
    reduce_once(out, add(out, a, b, r->count), r->m, r->count);
}

CTP_INLINE void subtract_modulo(word *out, const word *a, const word *b, const ring *r) {
    CTP_ASSERT(is_below(a, r->m, r->count) && is_below(b, r->m, r->count));
    add_masked(out, out, r->m, mask_of(subtract(out, a, b, r->count)), r->count);
}

/* out = x modulo m, for x of any length, by Horner's rule in R. */
CTP_OUT_OF_LINE void residue(word *out, const word *x, size_t count, const ring *r) {
    number sum, part;
    set_word(sum, 0, r->count);
    size_t start = 0;
    while (start + r->count < count) {
        start += r->count;
    }
    for (;; count = start, start -= r->count) {
        set_word(part, 0, r->count);
        copy(part, x + start, count - start);
        to_montgomery(part, part, r);
        add_modulo(sum, sum, part, r);
        if (start == 0) {
            break;
        }
        to_montgomery(sum, sum, r);
    }
    from_montgomery(out, sum, r);
}

/* Requires: m has `bits` bits, at least 2, and count is whole blocks that hold them. */
CTP_OUT_OF_LINE void set_ring(ring *r, const number m, size_t bits, size_t count) {
    enum { SQUARINGS = 7 };
    copy(r->m, m, MAX_WORDS);
    r->factor = negated_inverse(m[0]);
    r->bits = bits;
    r->count = count;
    r->kernels = current_kernels();

    /* Double up to 2^k R, where k is log R / 2^SQUARINGS. Each squaring then doubles k. */
    word *x = r->r_squared;
    set_word(x, 0, count);
    x[(bits - 1) / WORD_BITS] = (word)1 << ((bits - 1) % WORD_BITS);
    for (size_t i = bits - 1; i < count * WORD_BITS + (count * WORD_BITS >> SQUARINGS); i++) {
        shift_in_modulo(x, 0, m, count);
    }
    for (int i = 0; i < SQUARINGS; i++) {
        montgomery_multiply(x, x, x, r);
    }
}

/* Returns 0 if m is even or 1. That and its bit length become public. */
CTP_OUT_OF_LINE int set_ring_if_odd(ring *r, const number m) {
    const size_t bits = declassify_bit_length(m);
    if (bits < 2 || !declassify(m[0] & 1)) {
        return 0;
    }
    set_ring(r, m, bits, words_for(bits));
    return 1;
}

#endif
