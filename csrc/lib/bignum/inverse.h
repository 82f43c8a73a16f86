/* GCDs and modular inverses by safegcd, which common/divsteps.h explains, for integers whose length
 * is known only at run time. Secret: everything but the bit length of the modulus. */
#ifndef CTPERF_BIGNUM_INVERSE_H
#define CTPERF_BIGNUM_INVERSE_H

#include "montgomery.h"

#include "common/divsteps.h"

/* Digits of DIGIT_BITS bits, of which the top one is signed. Values lie in (-2m, 2m). */
typedef signed_word long_digits[(8 * CTP_BIGNUM_MAX_BYTES + 1) / DIGIT_BITS + 1];

CTP_OUT_OF_LINE void split_digits(signed_word *out, size_t count, const word *x, const ring *r) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (signed_word)(word_at(x, (int)r->count, (int)(i * DIGIT_BITS)) & DIGIT_MASK);
    }
}

CTP_OUT_OF_LINE void join_digits(word *out, const signed_word *x, size_t count, const ring *r) {
    set_word(out, 0, r->count);
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * DIGIT_BITS / WORD_BITS;
        for (size_t at = first; at < first + 2 && at < r->count; at++) {
            out[at] |= word_at((const word *)x + i, 1, (int)(at * WORD_BITS) - (int)i * DIGIT_BITS);
        }
    }
}

/* x = a x + b y, for a and b in {-1, 0, 1}. */
CTP_OUT_OF_LINE void mix_digits(signed_word *x, signed_word a, const signed_word *y, signed_word b,
                                size_t count) {
    signed_word sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a * x[i] + b * y[i];
        x[i] = i + 1 < count ? (signed_word)((word)sum & DIGIT_MASK) : sum;
        sum >>= DIGIT_BITS;
    }
}

/* divisor = gcd(x, m), and cofactor x = divisor modulo m. Requires: x < m. */
CTP_OUT_OF_LINE void extended_gcd(word *divisor, word *cofactor, const word *x, const ring *r) {
    CTP_ASSERT(is_below(x, r->m, r->count));
    size_t count = 1;
    while (count * DIGIT_BITS <= r->bits + 1) {
        count++;
    }
    /* Throughout, f = d x and g = e x modulo m. */
    long_digits m, f, g, d = {0}, e = {1};
    split_digits(m, count, r->m, r);
    split_digits(f, count, r->m, r);
    split_digits(g, count, x, r);
    signed_word zeta = -1;
    /* 2 + 39/128 steps a bit are no fewer than DIVSTEPS_FOR asks, and need no division. */
    for (size_t step = 0; step < 2 * r->bits + r->bits * 39 / 128 + 2; step += DIGIT_BITS) {
        const transition t = batch_of_divsteps(&zeta, (word)f[0], (word)g[0]);
        apply_transition(f, g, count, &t, NULL, 0);
        apply_transition(d, e, count, &t, m, 0 - r->factor);
    }
    CTP_ASSERT(is_word((const word *)g, 0, count));
    const signed_word sign = sign_of(f, count) | 1;
    mix_digits(f, sign, m, 0, count);
    mix_digits(d, 1, m, -sign_of(d, count), count);
    mix_digits(d, sign, m, 0, count);
    mix_digits(d, 1, m, -sign_of(d, count), count);
    join_digits(divisor, f, count, r);
    join_digits(cofactor, d, count, r);
}

/* out = 1/x modulo m. Returns whether that exists. Requires: x < m. */
CTP_OUT_OF_LINE word invert(word *out, const word *x, const ring *r) {
    number divisor;
    extended_gcd(divisor, out, x, r);
    return is_word(divisor, 1, r->count);
}

/* out = 1/e modulo m, where e is the odd modulus of a ring and m is even. Returns whether that
 * exists. With u = 1/m modulo e, the inverse is (m (e - u) + 1) / e. That quotient is exact and
 * below m, so it can be found from the low end, as in a Montgomery reduction. */
CTP_OUT_OF_LINE word invert_modulo_even(word *out, const ring *e, const word *m, size_t count) {
    number u = {0};
    double_number t;
    residue(u, m, count, e);
    const word exists = invert(u, u, e);
    subtract(u, e->m, u, e->count);
    product(t, m, u, count);
    for (size_t i = 0; i < count; i++) {
        t[i] = ~t[i]; /* the negative of the dividend */
    }
    for (size_t i = 0; i < count; i++) {
        out[i] = t[i] * e->factor;
        add_multiple(t + i, e->m, count - i, out[i]);
    }
    return exists;
}

#endif
