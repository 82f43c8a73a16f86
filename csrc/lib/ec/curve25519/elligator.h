/* Hashing to edwards25519 and curve25519 with Elligator 2 (RFC 9380, section 8.5), in constant
 * time. */
#ifndef CURVE25519_ELLIGATOR_H
#define CURVE25519_ELLIGATOR_H

#include "points.h"

#include <ctperf/expand.h>

enum { UNIFORM_BYTES = 48 };

/* The input is big-endian. */
static void fe_from_uniform(fe *out, const uint8_t in[UNIFORM_BYTES]) {
    uint8_t halves[2][32] = {{0}};
    for (int i = 0; i < UNIFORM_BYTES / 2; i++) {
        halves[0][i] = in[UNIFORM_BYTES - 1 - i];
        halves[1][i] = in[UNIFORM_BYTES / 2 - 1 - i];
    }
    fe low;
    fe_load(&low, halves[0]);
    fe_load(out, halves[1]);
    fe_mul(out, out, &FE_TWO_TO_192);
    fe_add(out, out, &low);
}

/* The point (s/d, t) of t^2 = s^3 + A s^2 + s. As -1/2 is no square, d = 1 + 2u^2 is not 0. */
static void elligator2(fe *s, fe *d, fe *t, const fe *u) {
    fe zuu, numerator, cube, other;
    fe_sqr(&zuu, u);
    fe_add(&zuu, &zuu, &zuu);
    fe_add(d, &zuu, &FE_ONE);
    fe_neg(s, &MONTGOMERY_A);

    /* At the first candidate, the right side is s (d^2 - 2 u^2 A^2) / d^3. */
    fe_sqr(&cube, d);
    fe_sqr(&other, s);
    fe_mul(&other, &other, &zuu);
    fe_sub(&numerator, &cube, &other);
    fe_mul(&numerator, &numerator, s);
    fe_mul(&cube, &cube, d);
    const word first = fe_sqrt_ratio(t, &numerator, &cube);

    /* At the second, s and the right side are 2u^2 times as much. The root just taken was of i
     * times the first's, and (1 - i)^2 i = 2. */
    fe_mul(&other, s, &zuu);
    fe_select(s, &other, s, first);
    fe_sub(&other, &FE_ONE, &FE_SQRT_M1);
    fe_mul(&other, &other, u);
    fe_mul(&other, &other, t);
    fe_select(t, &other, t, first);
    fe_neg_if(t, fe_is_odd(t) ^ first);
}

/* (x, y) = (c s / (d t), (s - d) / (s + d)), or the identity where that divides by zero. */
static void map_to_edwards(point *out, const uint8_t uniform[UNIFORM_BYTES]) {
    fe u, s, d, t, xn, xd, yn, yd;
    fe_from_uniform(&u, uniform);
    elligator2(&s, &d, &t, &u);
    fe_mul(&xn, &s, &SQRT_MINUS_A_MINUS_2);
    fe_mul(&xd, &d, &t);
    fe_sub(&yn, &s, &d);
    fe_add(&yd, &s, &d);

    /* s = -d is not on the curve, so this is the point (0, 0), and xn is 0 already. */
    const word exceptional = fe_is_zero(&t);
    fe_select(&xd, &xd, &FE_ONE, exceptional);
    fe_select(&yn, &yn, &yd, exceptional);

    extended p;
    fe_mul(&p.x, &xn, &yd);
    fe_mul(&p.y, &yn, &xd);
    fe_mul(&p.z, &xd, &yd);
    fe_mul(&p.t, &xn, &yn);
    point_pack(out, &p);
}

static void hash_to_edwards(point *out, const uint8_t *message, size_t length, const uint8_t *tag,
                            size_t tag_length, int uniform) {
    uint8_t bytes[2 * UNIFORM_BYTES];
    const size_t wanted = uniform ? sizeof bytes : UNIFORM_BYTES;
    (void)ctp_expand_message_xmd(bytes, wanted, &ctp_hash_sha512, message, length, tag, tag_length);
    map_to_edwards(out, bytes);
    if (uniform) {
        point second;
        addend ready;
        map_to_edwards(&second, bytes + UNIFORM_BYTES);
        point_to_addend(&ready, &second);
        point_add(out, out, &ready, 0);
    }
    for (int i = 0; i < 3; i++) {
        point_double(out, out);
    }
}

void CTP_OF_BACKEND(ctp_edwards25519_hash)(uint8_t encoding[32], const uint8_t *message,
                                           size_t length, const uint8_t *tag, size_t tag_length,
                                           int uniform) {
    point hashed;
    hash_to_edwards(&hashed, message, length, tag, tag_length, uniform);
    point_encode(encoding, &hashed);
}

/* The two curves' groups are isomorphic: (u, v) = ((z + y) / (z - y), c u z / x). */
void CTP_OF_BACKEND(ctp_curve25519_hash)(uint8_t uv[64], const uint8_t *message, size_t length,
                                         const uint8_t *tag, size_t tag_length, int uniform) {
    point hashed;
    extended p;
    fe u_over_x, t;
    hash_to_edwards(&hashed, message, length, tag, tag_length, uniform);
    point_unpack(&p, &hashed);
    fe_sub(&t, &p.z, &p.y);
    fe_mul(&t, &t, &p.x);
    fe_inv(&t, &t);
    fe_add(&u_over_x, &p.z, &p.y);
    fe_mul(&u_over_x, &u_over_x, &t);
    fe_mul(&t, &u_over_x, &p.x);
    fe_store(uv, &t);
    fe_mul(&t, &u_over_x, &p.z);
    fe_mul(&t, &t, &SQRT_MINUS_A_MINUS_2);
    fe_store(uv + 32, &t);
}

#endif
