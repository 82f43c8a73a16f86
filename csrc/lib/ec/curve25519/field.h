/* Comparisons, signs, inversion and square roots modulo p = 2^255 - 19, on top of the generated
 * arithmetic. All of it is constant time. */
#ifndef CURVE25519_FIELD_H
#define CURVE25519_FIELD_H

#define INVERSION_BITS 255
#include "common/invert.h"

#include <string.h>

static word fe_is_zero(const fe *a) {
    word words[FE_WORDS];
    fe_to_words(words, a);
    word any = 0;
    for (int i = 0; i < FE_WORDS; i++) {
        any |= words[i];
    }
    return is_zero(any);
}

static word fe_equal(const fe *a, const fe *b) {
    fe difference;
    fe_sub(&difference, a, b);
    return fe_is_zero(&difference);
}

/* Odd elements count as negative. */
static word fe_is_odd(const fe *a) {
    word words[FE_WORDS];
    fe_to_words(words, a);
    return words[0] & 1;
}

static void fe_neg_if(fe *a, word condition) {
    fe negated;
    fe_neg(&negated, a);
    fe_select(a, a, &negated, condition);
}

static void fe_abs(fe *a) {
    fe_neg_if(a, fe_is_odd(a));
}

/* Read the low 255 bits, and return whether they were below p. */
static word fe_load_255(fe *out, const uint8_t in[32]) {
    uint8_t given[32];
    uint8_t canonical[32];
    memcpy(given, in, 32);
    given[31] &= 0x7f;
    fe_load(out, given);
    fe_store(canonical, out);
    uint8_t difference = 0;
    for (int i = 0; i < 32; i++) {
        difference |= given[i] ^ canonical[i];
    }
    return is_zero(difference);
}

/* out = 1/a, or 0 if a is 0. */
static void fe_inv(fe *out, const fe *a) {
    word words[FE_WORDS];
    fe_to_words(words, a);
    invert_words(words, FE_MODULUS);
    fe_from_words(out, words);
}

/* The end of fe_sqrt_ratio, given power = (uv)^((p - 5) / 8).
 *
 * For r = u * power, v r^2 is u times a fourth root of unity. Where that root is -1 or
 * -sqrt(-1), multiplying r by sqrt(-1) changes its sign.
 */
static word fe_root_from_power(fe *out, const fe *u, const fe *v, const fe *power) {
    fe root;
    fe check;
    fe other;
    fe_mul(&root, u, power);
    fe_sqr(&check, &root);
    fe_mul(&check, &check, v);

    const word correct = fe_equal(&check, u);
    fe_neg(&check, &check);
    const word flipped = fe_equal(&check, u);
    fe_mul(&other, u, &FE_SQRT_M1);
    const word flipped_nonsquare = fe_equal(&check, &other);

    fe_mul(&other, &root, &FE_SQRT_M1);
    fe_select(out, &root, &other, flipped | flipped_nonsquare);
    fe_abs(out);
    return correct | flipped;
}

/* See ctp_f25519_sqrt_ratio. */
static word fe_sqrt_ratio(fe *out, const fe *u, const fe *v) {
    fe power;
    fe_mul(&power, u, v);
    fe_root_power(&power, &power);
    return fe_root_from_power(out, u, v, &power);
}

#endif
