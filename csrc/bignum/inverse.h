/* Greatest common divisors and inverses, by the divsteps of common/divsteps.h on integers whose
 * length is known only at run time. Secret: everything but the bit length of the modulus. */
#ifndef CTPERF_BIGNUM_INVERSE_H
#define CTPERF_BIGNUM_INVERSE_H

#include "montgomery.h"

#include "common/divsteps.h"

/* Digits of DIGIT_BITS bits, of which the top one is signed. Values lie in (-2m, 2m). */
typedef signed_word long_digits[(8 * CTP_BIGNUM_MAX_BYTES + 1) / DIGIT_BITS + 1];

CTP_INLINE signed_word sign_of(const signed_word *x, size_t count) {
    return (signed_word)mask_of(top_bit((word)x[count - 1]));
}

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

/* The multiple of m that makes a f + b g divisible by 2^DIGIT_BITS. It first counts one m into each
 * of f and g that is negative, and then only subtracts, which keeps the quotient in (-2m, m). */
CTP_INLINE signed_word exact_multiple(signed_word a, const signed_word *f, signed_word b,
                                      const signed_word *g, size_t count, word factor) {
    const signed_word lift = (a & sign_of(f, count)) + (b & sign_of(g, count));
    const word low = (word)a * (word)f[0] + (word)b * (word)g[0];
    return lift - (signed_word)(((word)lift - low * factor) & DIGIT_MASK);
}

/* (f, g) = t (f, g) / 2^DIGIT_BITS: exactly, or modulo m if there is one. */
CTP_INLINE void transform(signed_word *f, signed_word *g, size_t count, transition t,
                          const signed_word *m, word factor) {
    const signed_word f_multiple = m ? exact_multiple(t.ff, f, t.fg, g, count, factor) : 0;
    const signed_word g_multiple = m ? exact_multiple(t.gf, f, t.gg, g, count, factor) : 0;
    signed_wide f_sum = 0;
    signed_wide g_sum = 0;
    for (size_t i = 0; i < count; i++) {
        f_sum += signed_product(t.ff, f[i]) + signed_product(t.fg, g[i]);
        g_sum += signed_product(t.gf, f[i]) + signed_product(t.gg, g[i]);
        if (m) {
            f_sum += signed_product(f_multiple, m[i]);
            g_sum += signed_product(g_multiple, m[i]);
        }
        if (i > 0) {
            f[i - 1] = (signed_word)((word)f_sum & DIGIT_MASK);
            g[i - 1] = (signed_word)((word)g_sum & DIGIT_MASK);
        }
        f_sum >>= DIGIT_BITS;
        g_sum >>= DIGIT_BITS;
    }
    f[count - 1] = (signed_word)f_sum;
    g[count - 1] = (signed_word)g_sum;
}

/* divisor = gcd(x, m), and cofactor x = divisor modulo m. Requires: x < m. */
CTP_OUT_OF_LINE void extended_gcd(word *divisor, word *cofactor, const word *x, const ring *r) {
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
        transform(f, g, count, t, NULL, 0);
        transform(d, e, count, t, m, r->factor);
    }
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
