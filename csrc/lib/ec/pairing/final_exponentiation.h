/* The pairing's final exponentiation: an easy part by Frobenius maps, and a hard part for each
 * family of curves. The exponent is (p^k - 1) / r, times a small fixed factor that makes it
 * cheaper. x is the curve's seed. */
#ifndef PAIRING_FINAL_EXPONENTIATION_H
#define PAIRING_FINAL_EXPONENTIATION_H

#include "cyclotomic.h"

/* out = a * b^(p^power). */
static void mul_frobenius(ft6 *out, const ft6 *a, const ft6 *b, int power) {
    ft6 image;
    ft6_frobenius(&image, b, power);
    ft6_mul(out, a, &image);
}

#if FAMILY_BLS12

/* (x - 1)^2 (x + p) (x^2 + p^2 - 1) + 3, for a factor of 3 (ePrint 2020/875). */
static void hard_part(ft6 *f) {
    ft6 a;
    ft6 b;
    cyclotomic_pow(&a, f, &SEED_MINUS_ONE);
    cyclotomic_pow(&a, &a, &SEED_MINUS_ONE);
    cyclotomic_pow(&b, &a, &SEED);
    mul_frobenius(&b, &b, &a, 1);

    cyclotomic_pow(&a, &b, &SEED);
    cyclotomic_pow(&a, &a, &SEED);
    mul_frobenius(&a, &a, &b, 2);
    cyclotomic_mul_signed(&a, &b, -1);

    ft6_mul(&a, &a, f);
    cyclotomic_sqr(f);
    ft6_mul(f, f, &a);
}

#elif FAMILY_BN

/* (a + 6x^2 + 1) + b p + a p^2 + (b - 1) p^3, where a = 12x^3 + 6x^2 + 6x and b = a - 2x, for a
 * factor of 2x (6x^2 + 3x + 1) (Fuentes-Castaneda, Knapp and Rodriguez-Henriquez, SAC 2011). */
static void hard_part(ft6 *f) {
    ft6 a, b, two_x, six_xx;
    cyclotomic_pow(&two_x, f, &SEED);
    cyclotomic_sqr(&two_x);
    b = two_x;
    cyclotomic_sqr(&b);
    ft6_mul(&b, &b, &two_x);
    cyclotomic_pow(&six_xx, &b, &SEED);
    a = six_xx;
    cyclotomic_sqr(&a);
    cyclotomic_pow(&a, &a, &SEED);
    ft6_mul(&a, &a, &six_xx);
    ft6_mul(&a, &a, &b);
    b = a;
    cyclotomic_mul_signed(&b, &two_x, -1);

    ft6 *sum = &six_xx;
    ft6_mul(sum, sum, &a);
    ft6_mul(sum, sum, f);
    mul_frobenius(sum, sum, &b, 1);
    mul_frobenius(sum, sum, &a, 2);
    cyclotomic_mul_signed(&b, f, -1);
    mul_frobenius(f, sum, &b, 3);
}

#elif FAMILY_BW6

/* For a factor of x + 1 (El Housni and Guillevic, ePrint 2021/1359, with a trace of 3 modulo r
 * modulo x). Each comment gives the exponent of f. */
static void hard_part(ft6 *f) {
    ft6 a, b, c, d, e, g, t;
    cyclotomic_pow(&a, f, &SEED_MINUS_ONE_SQUARED);
    mul_frobenius(&a, &a, f, 1); /* a = (x - 1)^2 + p */
    cyclotomic_pow(&b, &a, &SEED_PLUS_ONE);
    cyclotomic_mul_signed(&b, f, -1);              /* b = (x + 1) a - 1 */
    cyclotomic_pow(&c, &b, &SEED_MINUS_ONE_THIRD); /* c = (x - 1) b / 3 */
    cyclotomic_pow(&d, &c, &SEED_MINUS_ONE);       /* d = (x - 1) c */
    cyclotomic_pow(&e, &d, &SEED_MINUS_ONE_SQUARED);
    ft6_mul(&e, &e, &d); /* e = (x - 1)^2 d + d */
    t = b;
    cyclotomic_mul_signed(&t, &d, -1); /* t = b - d */
    cyclotomic_pow(&g, &e, &SEED_PLUS_ONE);
    ft6_mul(&g, &g, &t); /* g = (x + 1) e + t */

    ft6_mul(&c, &c, &g);
    cyclotomic_pow(&c, &c, &LIFT_MEAN);
    ft6_mul(&c, &c, &e);
    ft6_mul(&a, &a, &c); /* a += LIFT_MEAN (c + g) + e */
    cyclotomic_mul_signed(&g, &d, -1);
    cyclotomic_pow(&g, &g, &SEED_PLUS_ONE);
    cyclotomic_mul_signed(&g, &t, -1);
    cyclotomic_pow(&g, &g, &LIFT_NORM); /* g = LIFT_NORM ((x + 1)(g - d) - t) */

    ft6_mul(&g, &g, &b);
    ft6_mul(&g, &g, &a);
    cyclotomic_sqr(&a);
    ft6_mul(f, &g, &a); /* 3a + b + g */
}

#endif

/* Requires: f is not 0. */
static void final_exponentiation(ft6 *f) {
    /* The power (q^3 - 1)(q + 1) leads into the cyclotomic subgroup. */
    ft6 t;
    ft6_inv(&t, f);
    ft6_conj(f, f);
    ft6_mul(&t, &t, f);
    mul_frobenius(f, &t, &t, TWIST_DEGREE);
    hard_part(f);
}

#endif
