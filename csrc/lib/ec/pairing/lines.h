/* The steps of Miller's algorithm: move T along the twist, and evaluate the line at P.
 *
 * T is in homogeneous coordinates (Costello, Lange and Naehrig, ePrint 2009/615). A line is known
 * only up to a factor in a subfield, which the final exponentiation removes.
 */
#ifndef PAIRING_LINES_H
#define PAIRING_LINES_H

#include "ft6.h"

typedef struct {
    ft x, y;
} twist_affine;

typedef struct {
    fp minus_x, y; /* of P */
    twist_affine q;
    struct {
        ft x, y, z;
    } t;
} miller_pair;

/* A line is c0 + c1 w^LINE_MIDDLE + c2 w^3. */
typedef ft3 line;
enum { LINE_MIDDLE = TWIST_IS_M ? 2 : 1 };

CTP_INLINE ft *constant_term(line *l) {
    return TWIST_IS_M ? &l->c0 : &l->c2;
}

/* Complete the line to: constant + of_y * y - of_x * x. */
CTP_INLINE void evaluate_at_p(line *l, const ft *of_x, const ft *of_y, const miller_pair *pair) {
    ft_mul_fp(&l->c1, of_x, &pair->minus_x);
    ft_mul_fp(TWIST_IS_M ? &l->c2 : &l->c0, of_y, &pair->y);
}

/* T = 2T, and l = the tangent. With B = Y^2, E = 3b Z^2 and F = 3E, the double is
 * (2XY (B - F) : B^2 + 2BF - EF : 8BYZ). */
static void line_of_doubling(line *l, miller_pair *pair) {
    ft *x = &pair->t.x, *y = &pair->t.y, *z = &pair->t.z;
    ft b, e, f, xx, xy, yz, t;
    ft_double(&t, y);
    ft_sqr(&e, z);
    ft_sqr(&b, y);
    ft_sqr(&xx, x);
    ft_mul_3b(&e, &e);
    ft_mul(&yz, &t, z);
    ft_triple(&f, &e);
    ft_mul(&xy, &t, x);
    ft_triple(&xx, &xx);
    ft_sub(constant_term(l), &b, &e);
    evaluate_at_p(l, &xx, &yz, pair);

    ft_sub(&t, &b, &f);
    ft_mul(x, &xy, &t);
    ft_double(&t, &b);
    ft_double(&yz, &yz);
    ft_mul(z, &t, &yz);
    ft_add(&t, &b, &f);
    ft_add(&t, &t, &f);
    ft_mul_sub(y, &b, &t, &e, &f);
}

/* T = T + Q, and l = the chord.
 * Requires: T is not Q. If it is -Q, the line is right, but T is not. */
static void line_of_addition(line *l, miller_pair *pair, const twist_affine *q) {
    ft *x = &pair->t.x, *y = &pair->t.y, *z = &pair->t.z;
    ft rise, run, cube, g, h;
    ft_mul(&rise, &q->y, z);
    ft_mul(&run, &q->x, z);
    ft_sub(&rise, y, &rise);
    ft_sub(&run, x, &run);
    ft_mul_sub(constant_term(l), &rise, &q->x, &run, &q->y);
    evaluate_at_p(l, &rise, &run, pair);

    ft_sqr(&g, &run);
    ft_sqr(&h, &rise);
    ft_mul(&cube, &g, &run);
    ft_mul(&g, &g, x);
    ft_mul(&h, &h, z);
    ft_add(&h, &h, &cube);
    ft_sub(&h, &h, &g);
    ft_sub(&h, &h, &g);
    ft_mul(x, &run, &h);
    ft_sub(&g, &g, &h);
    ft_mul_sub(y, &rise, &g, &cube, y);
    ft_mul(z, z, &cube);
}

static void ft6_from_line(ft6 *out, const line *l) {
    *out = ft6_zero;
    *ft6_coefficient(out, 0) = l->c0;
    *ft6_coefficient(out, LINE_MIDDLE) = l->c1;
    *ft6_coefficient(out, 3) = l->c2;
}

/* f *= l, which is overwritten. Each coefficient is a sum of three products. Going down from w^5, a
 * term of the line takes the factor xi once its products have wrapped around. */
static void ft6_mul_line(ft6 *f, line *l) {
    ft3 rows[6];
#pragma GCC unroll 6
    for (size_t j = 0; j < 6; j++) {
        const ft *coefficient = ft6_coefficient(f, j);
        rows[j].c0 = *coefficient;
        rows[j + LINE_MIDDLE < 6 ? j + LINE_MIDDLE : j + LINE_MIDDLE - 6].c1 = *coefficient;
        rows[j < 3 ? j + 3 : j - 3].c2 = *coefficient;
    }
    for (size_t j = 6; j-- > 0;) {
        if (j + 1 == 3) {
            ft_mul_xi(&l->c2, &l->c2);
        } else if (j + 1 == LINE_MIDDLE) {
            ft_mul_xi(&l->c1, &l->c1);
        }
        ft_dot3(ft6_coefficient(f, j), &rows[j], l);
    }
}

#endif
