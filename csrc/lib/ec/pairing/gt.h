/* Membership test and constant-time exponentiation in GT, the pairing's target group: the subgroup
 * of order r of ft6. */
#ifndef PAIRING_GT_H
#define PAIRING_GT_H

#include "cyclotomic.h"

#include <ctperf/built.h>

/* A cyclotomic element is in GT just when its p-th power is its power GT_EIGENVALUE: ctperf/codegen
 * checks that no other order allows it (Scott, ePrint 2021/1130). */
static word gt_contains(const ft6 *a) {
    ft6 left;
    ft6 right;
    ft6_frobenius(&right, a, TWIST_DEGREE);
    ft6_frobenius(&left, &right, TWIST_DEGREE);
    ft6_mul(&left, &left, a);
    const word cyclotomic = ft6_equal(&left, &right) & (ft6_is_zero(a) ^ 1);

    ft6_frobenius(&left, a, 1);
    cyclotomic_pow(&right, a, &GT_EIGENVALUE);
    return cyclotomic & ft6_equal(&left, &right);
}

/* out = a^scalar, by fixed windows and a scan of the whole table.
 * Requires: a is in GT. The scalar is big-endian. */
static void gt_pow(ft6 *out, const ft6 *a, const uint8_t scalar[fr_bytes]) {
    enum { WINDOW = CTP_SMALL ? 2 : 4, ROWS = 1 << WINDOW };
    ft6 powers[ROWS];
    powers[0] = ft6_one;
    for (int i = 1; i < ROWS; i++) {
        ft6_mul(&powers[i], &powers[i - 1], a);
    }
    *out = ft6_one;
    for (size_t i = 0; i < fr_bytes; i++) {
        for (int shift = 8 - WINDOW; shift >= 0; shift -= WINDOW) {
            const word digit = (word)(scalar[i] >> shift) & (ROWS - 1);
            ft6 factor = powers[0];
            for (word row = 1; row < ROWS; row++) {
                ft6_select(&factor, &factor, &powers[row], is_zero(digit ^ row));
            }
            for (int bit = 0; bit < WINDOW; bit++) {
                cyclotomic_sqr(out);
            }
            ft6_mul(out, out, &factor);
        }
    }
}

#endif
