/* Constant-time scalar multiplication on edwards25519, by fixed windows of signed odd digits.
 *
 * The scalar is rewritten modulo l in digits that are all odd, of either sign. So no digit is zero,
 * a window of w bits needs only 2^(w - 1) table rows, and no carry passes between digits. For two
 * windows of 3 bits, k = 45 gives (45 + 63) / 2 = 54, whose windows 6 and 6 both stand for 2 * 6 -
 * 7 = 5; and 5 * 8 + 5 = 45. This is the recoding of Hamburg's signed comb (ePrint 2012/309), which
 * weierstrass/comb.h explains.
 */
#ifndef CURVE25519_MULTIPLY_H
#define CURVE25519_MULTIPLY_H

#include "common/lookup.h"
#include "points.h"
#include "scalar.h"

_Static_assert(sizeof(addend) <= LOOKUP_MAX_BYTES, "a table row is too long for lookup");

/* The digit is (2 row + 1), negated if `negative` is 1. */
typedef struct {
    word row;
    word negative;
} signed_digit;

/* bits = (k + offset) / 2, where the offset is all ones. A window b of it stands for the digit
 * 2b - (2^w - 1), and these digits sum to 2 bits - offset = k. */
static void recode(word bits[SC_WORDS], const sc *k, const sc *offset) {
    sc shifted;
    sc_add(&shifted, k, offset);
    sc_mul(&shifted, &shifted, &SC_HALF);
    sc_to_words(bits, &shifted);
}

CTP_INLINE signed_digit digit_at(const word bits[SC_WORDS], int width, int index) {
    const word window = word_at(bits, SC_WORDS, index * width);
    const word negative = (window >> (width - 1) & 1) ^ 1;
    return (signed_digit){(window ^ mask_of(negative)) & ((1U << (width - 1)) - 1), negative};
}

/* Fetch the multiple that one digit selects in one of the base point's tables; return its sign. */
static word base_multiple(affine_addend *out, const word bits[SC_WORDS], int table, int index) {
    const word rows = 1U << (BASE_WINDOW - 1);
    const signed_digit digit = digit_at(bits, BASE_WINDOW, index);
    lookup(out, &BASE_WINDOWS[(size_t)table * rows], sizeof *out, rows, digit.row);
    return digit.negative;
}

/* out = k B. BASE_SPACING digits share a table; where that is 1, there are no doublings. */
static void point_mul_base(point *out, const sc *k) {
    word bits[SC_WORDS];
    affine_addend multiple;
    recode(bits, k, &BASE_DIGIT_OFFSET);
    for (int round = BASE_SPACING - 1; round >= 0; round--) {
        for (int table = 0, i = round; i < BASE_DIGITS; table++, i += BASE_SPACING) {
            const word negative = base_multiple(&multiple, bits, table, i);
            if (i == BASE_SPACING - 1) {
                point_from_affine(out, &multiple, negative);
            } else {
                point_add_affine(out, out, &multiple, negative);
            }
        }
        for (int j = 0; round > 0 && j < BASE_WINDOW; j++) {
            point_double(out, out);
        }
    }
}

/* out = k p, up to a point of small order: the digits sum to k only modulo l. */
static void point_mul(point *out, const extended *p, const sc *k) {
    enum { ROWS = 1 << (POINT_WINDOW - 1) };
    word bits[SC_WORDS];
    addend table[ROWS];
    recode(bits, k, &POINT_DIGIT_OFFSET);
    odd_multiples(table, ROWS, p);
    point_pack(out, &IDENTITY[0]);
    for (int i = POINT_DIGITS - 1; i >= 0; i--) {
        addend multiple;
        const signed_digit digit = digit_at(bits, POINT_WINDOW, i);
        lookup(&multiple, table, sizeof multiple, ROWS, digit.row);
        point_add(out, out, &multiple, digit.negative);
        for (int j = 0; i > 0 && j < POINT_WINDOW; j++) {
            point_double(out, out);
        }
    }
}

#endif
