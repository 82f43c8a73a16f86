/* Constant-time modular inversion by safegcd, which divsteps.h explains, for moduli whose size is
 * known at compile time. The includer defines INVERSION_BITS. */
#ifndef CTPERF_INVERT_H
#define CTPERF_INVERT_H

#include "common/divsteps.h"

enum {
    BATCHES = (DIVSTEPS_FOR(INVERSION_BITS) + DIGIT_BITS - 1) / DIGIT_BITS,
    DIGITS = (INVERSION_BITS + 2 + DIGIT_BITS) / DIGIT_BITS, /* for twice the modulus, signed */
    INVERSION_WORDS = (INVERSION_BITS + WORD_BITS - 1) / WORD_BITS,
};

typedef struct {
    signed_word digit[DIGITS];
} signed_integer;

/* x += modulus if x is negative; then x = -x if `flip` is all ones. */
CTP_INLINE void lift_and_flip(signed_integer *x, const signed_integer *modulus, signed_word flip) {
    const signed_word negative = sign_of(x->digit, DIGITS);
    signed_word sum = 0;
    for (int i = 0; i < DIGITS; i++) {
        sum += ((x->digit[i] + (modulus->digit[i] & negative)) ^ flip) - flip;
        x->digit[i] = (signed_word)(i < DIGITS - 1 ? (word)sum & DIGIT_MASK : (word)sum);
        sum >>= DIGIT_BITS;
    }
}

CTP_INLINE signed_integer to_digits(const word words[INVERSION_WORDS]) {
    signed_integer x;
#pragma GCC unroll 16
    for (int i = 0; i < DIGITS; i++) {
        x.digit[i] = (signed_word)(word_at(words, INVERSION_WORDS, i * DIGIT_BITS) & DIGIT_MASK);
    }
    return x;
}

CTP_INLINE void from_digits(word words[INVERSION_WORDS], const signed_integer *x) {
    for (int i = 0; i < INVERSION_WORDS; i++) {
        words[i] = 0;
#pragma GCC unroll 16
        for (int j = 0; j < DIGITS; j++) {
            words[i] |= word_at((const word *)&x->digit[j], 1, i * WORD_BITS - j * DIGIT_BITS);
        }
    }
}

/* Each defines run_batches, which takes (f, g, d, e) from (modulus, x, 0, 1) to g = 0. Throughout,
 * f = d x and g = e x modulo the modulus. It gives d, and returns the low bits of f. */
#if defined(__AVX2__) && WORD_BITS == 64 && INVERSION_BITS > 120 && !CTP_SMALL
#include "common/invert_avx2.h"
#else
#include "common/invert_portable.h"
#endif

CTP_INLINE void invert_by_divsteps(word x[INVERSION_WORDS],
                                   const word modulus_words[INVERSION_WORDS], int is_public) {
    const signed_integer modulus = to_digits(modulus_words);
    word inverse = modulus_words[0]; /* right in 3 bits, and Newton's step doubles that */
    for (int bits = 3; bits < WORD_BITS; bits *= 2) {
        inverse *= 2 - inverse * modulus_words[0];
    }

    const signed_integer g = to_digits(x);
    signed_integer d;
    const word f = run_batches(&d, &g, &modulus, inverse, is_public);

    /* f is 1 or -1. From (-2 modulus, modulus), d goes to (-modulus, modulus), then above 0. */
    lift_and_flip(&d, &modulus, (signed_word)mask_of(f >> 1 & 1));
    lift_and_flip(&d, &modulus, 0);
    from_digits(x, &d);
}

/* x = 1/x modulo a prime of at most INVERSION_BITS bits, and 0 for 0.
 *
 * Requires: x < modulus.
 * Secret:   x and the modulus.
 */
CTP_OUT_OF_LINE void invert_words(word x[INVERSION_WORDS], const word modulus[INVERSION_WORDS]) {
    invert_by_divsteps(x, modulus, 0);
}

/* The same for a public x, which needs about a tenth fewer steps than the worst. */
#if CTP_SMALL
#define invert_words_vartime invert_words
#else
CTP_OUT_OF_LINE void invert_words_vartime(word x[INVERSION_WORDS],
                                          const word modulus[INVERSION_WORDS]) {
    invert_by_divsteps(x, modulus, 1);
}
#endif

#endif
