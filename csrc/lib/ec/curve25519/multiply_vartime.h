/* Variable-time multi-scalar multiplication on edwards25519, for verification: Straus's method, in
 * which all terms share their doublings, on wNAF digits. */
#ifndef CURVE25519_MULTIPLY_VARTIME_H
#define CURVE25519_MULTIPLY_VARTIME_H

#include "common/wnaf.h"
#include "points.h"
#include "scalar.h"

#define NAF_WIDTH (CTP_SMALL ? 4 : 5)
#define NAF_DIGITS 256 /* a scalar below 2^253 can carry into one more */

typedef struct {
    int8_t digit[NAF_DIGITS];
    int length;
} naf;

typedef struct {
    addend multiples[1 << (NAF_WIDTH - 2)];
    naf scalar;
} term;

/* Recode an integer below 2^253, or its negative. */
static void naf_vartime(naf *out, const word *integer, int words, int width, word negate) {
    wnaf_iterator walk = {.integer = integer, .bits = words * WORD_BITS, .width = width};
    memset(out, 0, sizeof *out);
    while (wnaf_next_vartime(&walk)) {
        out->digit[walk.position] = (int8_t)(negate ? -walk.digit : walk.digit);
        out->length = walk.position + 1;
    }
}

static void term_vartime(term *out, const extended *p, const word scalar[SC_WORDS], word negate) {
    odd_multiples(out->multiples, 1 << (NAF_WIDTH - 2), p);
    naf_vartime(&out->scalar, scalar, SC_WORDS, NAF_WIDTH, negate);
}

CTP_INLINE int row_of(int digit) {
    return (digit < 0 ? -digit : digit) >> 1;
}

/* Whether 8 (s B + the terms) is the identity. s is cut in halves, for B and 2^128 B, so that it
 * needs no more doublings than half-size terms do. */
static int sum_has_small_order_vartime(const sc *s, const term *terms, size_t count) {
    word words[SC_WORDS];
    naf halves[2];
    int length = 0;
    sc_to_words(words, s);
    for (size_t half = 0; half < 2; half++) {
        naf_vartime(&halves[half], &words[half * (SC_WORDS / 2)], SC_WORDS / 2, BASE_NAF_WIDTH, 0);
        length = halves[half].length > length ? halves[half].length : length;
    }
    for (size_t i = 0; i < count; i++) {
        length = terms[i].scalar.length > length ? terms[i].scalar.length : length;
    }

    point sum;
    point_pack(&sum, &IDENTITY[0]);
    for (int position = length - 1; position >= 0; position--) {
        for (size_t i = 0; i < count; i++) {
            const int digit = (int)terms[i].scalar.digit[position];
            if (digit != 0) {
                point_add(&sum, &sum, &terms[i].multiples[row_of(digit)], digit < 0);
            }
        }
        for (int half = 0; half < 2; half++) {
            const int digit = (int)halves[half].digit[position];
            if (digit != 0) {
                const int row = (half << (BASE_NAF_WIDTH - 2)) + row_of(digit);
                point_add_affine(&sum, &sum, &BASE_HALVES[row], digit < 0);
            }
        }
        point_double(&sum, &sum);
    }

    /* That made twice the sum. Four times it has x = 0 just when eight times it is the identity. */
    extended result;
    point_double(&sum, &sum);
    point_unpack(&result, &sum);
    return (int)fe_is_zero(&result.x);
}

#endif
