/* The Miller loop of the optimal ate pairing, for several pairs that share its squarings. */
#ifndef PAIRING_MILLER_H
#define PAIRING_MILLER_H

#include "cyclotomic.h"
#include "lines.h"

/* Take P and Q from projective coordinates, with one inversion.
 *
 * If either is infinity, Q becomes the generator and P becomes (0, 0). Each line is then its
 * constant term alone, and the pair contributes 1.
 */
static void miller_pair_from(miller_pair *pair, const fp p[3], const ft q[3]) {
    ft inverse;
    ft t;
    ft_mul_fp(&inverse, &q[2], &p[2]);
    const word infinite = ft_is_zero(&inverse);
    ft_inv(&inverse, &inverse);

    ft_mul_fp(&t, &inverse, &p[2]);
    ft_mul(&pair->q.x, &q[0], &t);
    ft_mul(&pair->q.y, &q[1], &t);
    ft_select(&pair->q.x, &pair->q.x, &TWIST_GENERATOR[0], infinite);
    ft_select(&pair->q.y, &pair->q.y, &TWIST_GENERATOR[1], infinite);

    ft_mul(&t, &inverse, &q[2]);
    const fp *over_z = (const fp *)&t; /* its first coefficient, and the only one */
    fp_mul(&pair->minus_x, &p[0], over_z);
    fp_neg(&pair->minus_x, &pair->minus_x);
    fp_mul(&pair->y, &p[1], over_z);
}

static void mul_chord(ft6 *f, miller_pair *pair, const twist_affine *q) {
    line l;
    line_of_addition(&l, pair, q);
    ft6_mul_line(f, &l);
}

/* T = [n]Q, and f = the product of the f_{n,Q}(P), times start^n unless that is NULL.
 * n has only the digits 0, 1 and -1. A conjugate will do for an inverse. */
static void miller_function(ft6 *f, miller_pair *pairs, size_t count, const fixed_exponent *n,
                            const ft6 *start) {
    for (size_t j = 0; j < count; j++) {
        pairs[j].t.x = pairs[j].q.x;
        pairs[j].t.y = pairs[j].q.y;
        pairs[j].t.z = ft_one;
    }
    int is_one = !start;
    *f = start ? *start : ft6_one;
    for (int i = n->length - 2; i >= 0; i--) {
        const int digit = (int)n->digits[i];
        if (!is_one) {
            ft6_sqr(f, f);
        }
        if (start && digit) {
            cyclotomic_mul_signed(f, start, digit);
        }
        for (size_t j = 0; j < count; j++) {
            line l;
            line_of_doubling(&l, &pairs[j]);
            if (is_one) {
                ft6_from_line(f, &l);
                is_one = 0;
            } else {
                ft6_mul_line(f, &l);
            }
            if (digit) {
                twist_affine addend = pairs[j].q;
                if (digit < 0) {
                    ft_neg(&addend.y, &addend.y);
                }
                mul_chord(f, &pairs[j], &addend);
            }
        }
    }
    if (n->negative) {
        ft6_conj(f, f);
        for (size_t j = 0; j < count; j++) {
            ft_neg(&pairs[j].t.y, &pairs[j].t.y);
        }
    }
}

/* miller_loop(f, pairs, count) overwrites the pairs, of which there is at least one. */

#if FAMILY_BLS12

/* f_x */
static void miller_loop(ft6 *f, miller_pair *pairs, size_t count) {
    miller_function(f, pairs, count, &MILLER_LOOP, NULL);
}

#elif FAMILY_BN

/* Q = [p]Q, by Frobenius on the untwisted point. */
static void twist_frobenius(twist_affine *q) {
    ft_conj(&q->x, &q->x);
    ft_conj(&q->y, &q->y);
    ft_mul(&q->x, &q->x, &TWIST_FROBENIUS[0]);
    ft_mul(&q->y, &q->y, &TWIST_FROBENIUS[1]);
}

/* f_{6x+2}, and the chords that add [p]Q and [-p^2]Q. */
static void miller_loop(ft6 *f, miller_pair *pairs, size_t count) {
    miller_function(f, pairs, count, &MILLER_LOOP, NULL);
    for (size_t j = 0; j < count; j++) {
        twist_affine *q = &pairs[j].q;
        twist_frobenius(q);
        mul_chord(f, &pairs[j], q);
        twist_frobenius(q);
        ft_neg(&q->y, &q->y);
        mul_chord(f, &pairs[j], q);
    }
}

#elif FAMILY_BW6

/* f_{x+1} f_{x^3-x^2-x}^p. Both go through f_x: the second goes on from [x]Q, with x^2 - x - 1. */
static void miller_loop(ft6 *f, miller_pair *pairs, size_t count) {
    ft6 shared;
    ft6 longer;
    miller_function(&shared, pairs, count, &MILLER_LOOP, NULL);
    *f = shared;
    for (size_t j = 0; j < count; j++) {
        const twist_affine q = pairs[j].q;
        ft inverse;
        ft_inv(&inverse, &pairs[j].t.z);
        ft_mul(&pairs[j].q.x, &pairs[j].t.x, &inverse);
        ft_mul(&pairs[j].q.y, &pairs[j].t.y, &inverse);
        mul_chord(f, &pairs[j], &q);
    }
    miller_function(&longer, pairs, count, &SECOND_MILLER_LOOP, &shared);
    ft6_frobenius(&longer, &longer, 1);
    ft6_mul(f, f, &longer);
}

#endif

#endif
