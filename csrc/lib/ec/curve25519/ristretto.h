/* ristretto255, with the symbols of RFC 9496, section 4.3. All of it is constant time. */
#ifndef CURVE25519_RISTRETTO_H
#define CURVE25519_RISTRETTO_H

#include "multiply.h"

/* An element is stored as the canonical bytes of its coordinates, which suit every back end. */
static void element_load(extended *out, const ctp_ristretto255 *in) {
    fe_load(&out->x, in->coordinates[0]);
    fe_load(&out->y, in->coordinates[1]);
    fe_load(&out->z, in->coordinates[2]);
    fe_load(&out->t, in->coordinates[3]);
}

static void element_store(ctp_ristretto255 *out, const extended *p) {
    fe_store(out->coordinates[0], &p->x);
    fe_store(out->coordinates[1], &p->y);
    fe_store(out->coordinates[2], &p->z);
    fe_store(out->coordinates[3], &p->t);
}

static void store_point(ctp_ristretto255 *out, const point *p) {
    extended coordinates;
    point_unpack(&coordinates, p);
    element_store(out, &coordinates);
}

static void store_sum(ctp_ristretto255 *out, const extended *p, const extended *q) {
    point sum;
    addend ready;
    point_pack(&sum, q);
    point_to_addend(&ready, &sum);
    point_pack(&sum, p);
    point_add(&sum, &sum, &ready, 0);
    store_point(out, &sum);
}

int CTP_OF_BACKEND(ctp_ristretto255_decode)(ctp_ristretto255 *out, const uint8_t encoding[32]) {
    fe s, u1, u2, u2_squared, v, invsqrt, den_x, x, y, t;
    word valid = fe_load_255(&s, encoding);
    valid &= 1 ^ (word)((encoding[31] >> 7 | encoding[0]) & 1);

    fe_sqr(&t, &s);
    fe_sub(&u1, &FE_ONE, &t);
    fe_add(&u2, &FE_ONE, &t);
    fe_sqr(&u2_squared, &u2);
    fe_sqr(&v, &u1); /* v = -(d u1^2) - u2^2 */
    fe_mul(&v, &v, &EDWARDS_D);
    fe_add(&v, &v, &u2_squared);
    fe_neg(&v, &v);
    fe_mul(&t, &v, &u2_squared);
    valid &= fe_sqrt_ratio(&invsqrt, &FE_ONE, &t);

    fe_mul(&den_x, &invsqrt, &u2);
    fe_add(&x, &s, &s); /* x = |2 s den_x| */
    fe_mul(&x, &x, &den_x);
    fe_abs(&x);
    fe_mul(&y, &invsqrt, &den_x); /* y = u1 den_y */
    fe_mul(&y, &y, &v);
    fe_mul(&y, &y, &u1);
    fe_mul(&t, &x, &y);
    valid &= 1 ^ (fe_is_odd(&t) | fe_is_zero(&y));

    extended p;
    fe_select(&x, &FE_ZERO, &x, valid);
    fe_select(&y, &FE_ONE, &y, valid);
    extended_from_xy(&p, &x, &y);
    element_store(out, &p);
    return (int)valid;
}

void CTP_OF_BACKEND(ctp_ristretto255_encode)(uint8_t encoding[32], const ctp_ristretto255 *a) {
    extended p;
    fe u1, u2, invsqrt, den1, den2, z_inv, x, y, s;
    element_load(&p, a);

    fe_add(&u1, &p.z, &p.y);
    fe_sub(&s, &p.z, &p.y);
    fe_mul(&u1, &u1, &s);
    fe_mul(&u2, &p.x, &p.y);
    fe_sqr(&s, &u2);
    fe_mul(&s, &s, &u1);
    (void)fe_sqrt_ratio(&invsqrt, &FE_ONE, &s);
    fe_mul(&den1, &invsqrt, &u1);
    fe_mul(&den2, &invsqrt, &u2);
    fe_mul(&z_inv, &den1, &den2);
    fe_mul(&z_inv, &z_inv, &p.t);

    fe_mul(&s, &p.t, &z_inv);
    const word rotate = fe_is_odd(&s);
    fe_mul(&x, &p.y, &FE_SQRT_M1);
    fe_mul(&y, &p.x, &FE_SQRT_M1);
    fe_mul(&den1, &den1, &INVSQRT_A_MINUS_D);
    fe_select(&x, &p.x, &x, rotate);
    fe_select(&y, &p.y, &y, rotate);
    fe_select(&den2, &den2, &den1, rotate);

    fe_mul(&x, &x, &z_inv);
    fe_neg_if(&y, fe_is_odd(&x));
    fe_sub(&s, &p.z, &y);
    fe_mul(&s, &s, &den2);
    fe_abs(&s);
    fe_store(encoding, &s);
}

/* MAP of section 4.3.4. */
static void elligator(extended *out, const uint8_t bytes[32]) {
    fe t, r, u, v, s, c, n, w;
    (void)fe_load_255(&t, bytes);
    fe_sqr(&r, &t);
    fe_mul(&r, &r, &FE_SQRT_M1);
    fe_add(&u, &r, &FE_ONE);
    fe_mul(&u, &u, &ONE_MINUS_D_SQ);
    fe_mul(&v, &r, &EDWARDS_D); /* v = (-1 - r d) (r + d) */
    fe_add(&v, &v, &FE_ONE);
    fe_neg(&v, &v);
    fe_add(&w, &r, &EDWARDS_D);
    fe_mul(&v, &v, &w);

    const word was_square = fe_sqrt_ratio(&s, &u, &v);
    fe_mul(&w, &s, &t); /* s' = -|s t| */
    fe_neg_if(&w, fe_is_odd(&w) ^ 1);
    fe_select(&s, &w, &s, was_square);
    fe_neg(&c, &FE_ONE);
    fe_select(&c, &r, &c, was_square);
    fe_sub(&n, &r, &FE_ONE); /* N = c (r - 1) (d - 1)^2 - v */
    fe_mul(&n, &n, &c);
    fe_mul(&n, &n, &D_MINUS_ONE_SQ);
    fe_sub(&n, &n, &v);

    fe w0, w1, w2, w3;
    fe_add(&w0, &s, &s);
    fe_mul(&w0, &w0, &v);
    fe_mul(&w1, &n, &SQRT_AD_MINUS_ONE);
    fe_sqr(&s, &s);
    fe_sub(&w2, &FE_ONE, &s);
    fe_add(&w3, &FE_ONE, &s);
    fe_mul(&out->x, &w0, &w3);
    fe_mul(&out->y, &w2, &w1);
    fe_mul(&out->z, &w1, &w3);
    fe_mul(&out->t, &w0, &w2);
}

void CTP_OF_BACKEND(ctp_ristretto255_derive)(ctp_ristretto255 *out, const uint8_t uniform[64]) {
    extended halves[2];
    elligator(&halves[0], uniform);
    elligator(&halves[1], uniform + 32);
    store_sum(out, &halves[0], &halves[1]);
}

static word products_are_equal(const fe *a, const fe *b, const fe *c, const fe *d) {
    fe left, right;
    fe_mul(&left, a, b);
    fe_mul(&right, c, d);
    return fe_equal(&left, &right);
}

int CTP_OF_BACKEND(ctp_ristretto255_equal)(const ctp_ristretto255 *a, const ctp_ristretto255 *b) {
    extended p, q;
    element_load(&p, a);
    element_load(&q, b);
    return (int)(products_are_equal(&p.x, &q.y, &p.y, &q.x) |
                 products_are_equal(&p.y, &q.y, &p.x, &q.x));
}

void CTP_OF_BACKEND(ctp_ristretto255_add)(ctp_ristretto255 *out, const ctp_ristretto255 *a,
                                          const ctp_ristretto255 *b) {
    extended p, q;
    element_load(&p, a);
    element_load(&q, b);
    store_sum(out, &p, &q);
}

void CTP_OF_BACKEND(ctp_ristretto255_neg)(ctp_ristretto255 *out, const ctp_ristretto255 *a) {
    extended p;
    element_load(&p, a);
    fe_neg(&p.x, &p.x);
    fe_neg(&p.t, &p.t);
    element_store(out, &p);
}

void CTP_OF_BACKEND(ctp_ristretto255_mul)(ctp_ristretto255 *out, const ctp_ristretto255 *a,
                                          const uint8_t scalar[32]) {
    extended p;
    point multiple;
    sc k;
    element_load(&p, a);
    sc_load(&k, scalar);
    point_mul(&multiple, &p, &k);
    store_point(out, &multiple);
}

void CTP_OF_BACKEND(ctp_ristretto255_mul_base)(ctp_ristretto255 *out, const uint8_t scalar[32]) {
    point multiple;
    sc k;
    sc_load(&k, scalar);
    point_mul_base(&multiple, &k);
    store_point(out, &multiple);
}

#endif
