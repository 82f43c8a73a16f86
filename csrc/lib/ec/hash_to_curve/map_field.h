/* The field operations of RFC 9380, in constant time: sqrt_ratio, is_square and hash_to_field.
 * sswu.h and svdw.h include this first. The template's parameters are:
 *
 *   MAP(name)       names this map's functions, and the constants of ctperf/codegen/maps.py
 *   MAP_PRIME       the prefix of the prime field
 *   MAP_EXTENSION   if the curve is over Fp2 = Fp[i] / (i^2 - beta), the prefix of that field
 *
 * Fp_inverse_root(t, a) makes t^2 a equal 1 for a square, and a fixed N for a non-square.
 */
#include "common/dispatch.h"

#include <ctperf/expand.h>

#ifdef MAP_EXTENSION
#define ELEMENT MAP_EXTENSION
#define DEGREE 2
#else
#define ELEMENT MAP_PRIME
#define DEGREE 1
#endif
#define K(name) CTP_JOIN(ELEMENT, name)
#define KP(name) CTP_JOIN(MAP_PRIME, name)
#define MAPPED MAP(mapped)

/* Homogeneous coordinates. */
typedef struct {
    ELEMENT x, y, z;
} MAPPED;

#ifndef MAP_EXTENSION

static inline word MAP(map_is_square)(const ELEMENT *a) {
    ELEMENT unused;
    return K(inverse_root)(&unused, a);
}

/* out = a root of u/v, and return 1; or else a root of Z u/v, and return 0. v is not 0. */
static word MAP(sqrt_ratio)(ELEMENT *out, const ELEMENT *u, const ELEMENT *v) {
    ELEMENT root, other;
    K(mul)(&root, u, v);
    const word square = K(inverse_root)(&root, &root);
    K(mul)(&root, &root, u);
    K(mul)(&other, &root, &MAP(root_of_z)); /* sqrt(Z / N) */
    K(select)(out, &other, &root, square);
    return square;
}

#else

static void MAP(map_norm)(MAP_PRIME *out, const ELEMENT *a) {
    MAP_PRIME imaginary;
    KP(sqr)(&imaginary, &a->c1);
    KP(mul)(&imaginary, &imaginary, &MAP(map_beta));
    KP(sqr)(out, &a->c0);
    KP(sub)(out, out, &imaginary);
}

static inline word MAP(map_is_square)(const ELEMENT *a) {
    MAP_PRIME norm;
    MAP(map_norm)(&norm, a);
    return KP(inverse_root)(&norm, &norm);
}

/* As above, by two exponentiations in Fp.
 *
 * Write u/v = w/n, with n the norm of v. It is a square if w's norm is some s^2. Then a root
 * x0 + x1 i has 2 x0 x1 = w1/n, and d/(2n), with d = w0 + s, is either x0^2 or beta x1^2.
 * One inverse root of 2dn tells which, and gives both coordinates.
 */
static word MAP(sqrt_ratio)(ELEMENT *out, const ELEMENT *u, const ELEMENT *v) {
    ELEMENT w = *v, other;
    MAP_PRIME n, s, d, t;
    KP(neg)(&w.c1, &w.c1);
    K(mul)(&w, &w, u);
    MAP(map_norm)(&n, v);

    MAP(map_norm)(&s, &w);
    const word square = KP(inverse_root)(&t, &s);
    KP(mul)(&s, &s, &t);
    KP(mul)(&t, &s, &MAP(root_of_z)); /* sqrt(norm(Z) / N) */
    KP(select)(&s, &t, &s, square);
    K(mul)(&other, &w, &MAP(map_z));
    K(select)(&w, &other, &w, square);

    KP(add)(&d, &w.c0, &s);
    KP(sub)(&t, &w.c0, &s); /* If w is in Fp, one choice of s makes d zero. */
    KP(select)(&d, &d, &t, KP(is_zero)(&d));
    KP(mul)(&t, &d, &n);
    KP(add)(&t, &t, &t);
    const word real = KP(inverse_root)(&t, &t);
    KP(mul)(&w.c0, &d, &t);
    KP(mul)(&w.c1, &w.c1, &t);
    KP(mul)(&other.c0, &w.c1, &MAP(root_swap)[0]); /* sqrt(beta / N) */
    KP(mul)(&other.c1, &w.c0, &MAP(root_swap)[1]); /* the same, over beta */
    K(select)(out, &other, &w, real);
    return square;
}

#endif

/* Give y the sign of u. */
static void MAP(map_sign)(ELEMENT *y, const ELEMENT *u) {
    ELEMENT negated;
    K(neg)(&negated, y);
    K(select)(y, y, &negated, K(sgn0)(y) ^ K(sgn0)(u));
}

/* `count` is 1 or 2. */
static void MAP(hash_to_field)(ELEMENT *u, int count, const ctp_hash *hash, const uint8_t *message,
                               size_t length, const uint8_t *tag, size_t tag_length) {
    const size_t size = MAP(map_uniform_bytes); /* L */
    uint8_t uniform[2 * DEGREE * MAP(map_uniform_bytes)];
    const size_t wanted = (size_t)count * DEGREE * size;
    (void)ctp_expand_message_xmd(uniform, wanted, hash, message, length, tag, tag_length);
    for (size_t i = 0; i < (size_t)count; i++) {
#ifdef MAP_EXTENSION
        KP(from_integer)(&u[i].c0, uniform + 2 * i * size, size);
        KP(from_integer)(&u[i].c1, uniform + (2 * i + 1) * size, size);
#else
        KP(from_integer)(&u[i], uniform + i * size, size);
#endif
    }
}
