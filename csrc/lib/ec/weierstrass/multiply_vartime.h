/* Variable-time sums of a few multiples of public points, as in ECDSA verification: Straus's method
 * (Shamir's trick), in which all terms share their doublings, on wNAF digits. A template on GROUP,
 * FIELD and SCALAR. */
#include "common/wnaf.h"
#include "common/template.h"

enum { P(naf_width) = 5, P(naf_rows) = 1 << (P(naf_width) - 2) };

typedef struct {
    const AFFINE *odd_multiples;
    const int16_t *digits;
} P(term);

CTP_INLINE void P(straus_vartime)(JACOBIAN *sum, const P(term) terms[], int count, int length,
                                  void (*add)(JACOBIAN *, const JACOBIAN *, const AFFINE *)) {
    int started = 0;
    *sum = (JACOBIAN){F(one), F(one), F(zero)};
    for (int position = length - 1; position >= 0; position--) {
        if (started) {
            P(double)(sum, sum);
        }
        for (int i = 0; i < count; i++) {
            const int digit = terms[i].digits[position];
            if (digit == 0) {
                continue;
            }
            AFFINE term = terms[i].odd_multiples[(digit < 0 ? -digit : digit) >> 1];
            if (digit < 0) {
                F(neg)(&term.y, &term.y);
            }
            if (started) {
                add(sum, sum, &term);
            } else {
                P(from_affine)(sum, &term);
                started = 1;
            }
        }
    }
}

/* out = the sum of the terms, which have `length` digits each.
 *
 * An exceptional addition makes z zero, and it stays so. One test at the end thus finds them all,
 * and only then is the sum made again with care.
 */
CTP_OUT_OF_LINE void P(sum_vartime)(JACOBIAN *out, const P(term) terms[], int count, int length) {
    P(straus_vartime)(out, terms, count, length, P(add_distinct));
    if (F(is_zero)(&out->z)) {
        P(straus_vartime)(out, terms, count, length, P(add_vartime));
    }
}

CTP_OUT_OF_LINE void P(digits_vartime)(int16_t digits[S(bits) + 1], const SCALAR *k, int width) {
    word integer[S(words)];
    S(to_words)(integer, k);
    wnaf_digits_vartime(digits, integer, S(bits), width);
}

/* out = k p, for a p of the subgroup. */
CTP_OUT_OF_LINE void P(mul_vartime)(PROJECTIVE *out, const PROJECTIVE *p, const SCALAR *k) {
    AFFINE table[P(naf_rows)];
    int16_t digits[S(bits) + 1];
    JACOBIAN sum;
    P(to_jacobian)(&sum, p);
    if (!F(is_zero)(&sum.z)) {
        P(affine_multiples)(table, P(naf_rows), &sum, F(inv_vartime));
        P(digits_vartime)(digits, k, P(naf_width));
        P(sum_vartime)(&sum, &(P(term)){table, digits}, 1, S(bits) + 1);
    }
    P(to_projective)(out, &sum);
}
