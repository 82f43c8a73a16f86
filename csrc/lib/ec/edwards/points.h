/* The group law on the whole curve, and the subgroup. <ctperf/group.h> has the contracts.
 *
 * If a is not a square, two points of order two have an infinite x. Their extended coordinates are
 * (X : 0 : 0 : T), so outside this file T stands in the place of their Y.
 */
#ifndef EDWARDS_POINTS_H
#define EDWARDS_POINTS_H

enum { X_AT = 0, Y_AT = fp_bytes, Z_AT = 2 * fp_bytes, POINT_BYTES = 3 * fp_bytes };

static void extended_select(extended *out, const extended *a, const extended *b, word bit) {
    fp_select(&out->x, &a->x, &b->x, bit);
    fp_select(&out->y, &a->y, &b->y, bit);
    fp_select(&out->z, &a->z, &b->z, bit);
    fp_select(&out->t, &a->t, &b->t, bit);
}

static void extended_load(extended *out, const uint8_t in[POINT_BYTES]) {
    extended at_infinity = {.y = fp_zero};
    fp_from_bytes(&at_infinity.x, in + X_AT);
    fp_from_bytes(&at_infinity.t, in + Y_AT);
    fp_from_bytes(&at_infinity.z, in + Z_AT);
    fp_mul(&out->x, &at_infinity.x, &at_infinity.z);
    fp_mul(&out->y, &at_infinity.t, &at_infinity.z);
    fp_sqr(&out->z, &at_infinity.z);
    fp_mul(&out->t, &at_infinity.x, &at_infinity.t);
    extended_select(out, out, &at_infinity, fp_is_zero(&at_infinity.z));
}

static void extended_store(uint8_t out[POINT_BYTES], const extended *p) {
    fp y;
    fp_select(&y, &p->y, &p->t, fp_is_zero(&p->z));
    fp_to_bytes(out + X_AT, &p->x);
    fp_to_bytes(out + Y_AT, &y);
    fp_to_bytes(out + Z_AT, &p->z);
}

static void point_store(uint8_t out[POINT_BYTES], const point *p) {
    extended coordinates;
    point_unpack(&coordinates, p);
    extended_store(out, &coordinates);
}

/* out = p + q, for points of the subgroup. */
static void point_sum(point *out, const point *p, const point *q) {
    addend ready;
    point_to_addend(&ready, q);
    point_add(out, p, &ready, 0);
}

/* out = p + q, for any points. */
static void extended_add(extended *out, const extended *p, const extended *q) {
    point left;
    point right;
    point_pack(&left, p);
    point_pack(&right, q);
    point_sum(&left, &left, &right);
#if EDWARDS_HAS_INFINITY
    extended dual;
    extended_add_dual(&dual, p, q);
    point_unpack(out, &left);
    extended_select(out, out, &dual, fp_is_zero(&out->x) & fp_is_zero(&out->z));
#else
    point_unpack(out, &left);
#endif
}

/* Whether a / b = c / d. */
static word same_ratio(const fp *a, const fp *b, const fp *c, const fp *d) {
    fp left;
    fp right;
    fp_mul(&left, a, d);
    fp_mul(&right, b, c);
    return fp_equal(&left, &right);
}

static word extended_equal(const extended *p, const extended *q) {
    return same_ratio(&p->x, &p->z, &q->x, &q->z) & same_ratio(&p->y, &p->z, &q->y, &q->z) &
           same_ratio(&p->x, &p->t, &q->x, &q->t);
}

static void method_identity(uint8_t *out) {
    extended_store(out, EDWARDS_IDENTITY);
}

static void method_generator(uint8_t *out) {
    extended_store(out, EDWARDS_GENERATOR);
}

static int method_equal(const uint8_t *a, const uint8_t *b) {
    extended p;
    extended q;
    extended_load(&p, a);
    extended_load(&q, b);
    return (int)extended_equal(&p, &q);
}

static void method_add(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    extended p;
    extended q;
    extended_load(&p, a);
    extended_load(&q, b);
    extended_add(&p, &p, &q);
    extended_store(out, &p);
}

static void method_neg(uint8_t *out, const uint8_t *a) {
    extended p;
    extended_load(&p, a);
    fp_neg(&p.x, &p.x);
    fp_neg(&p.t, &p.t);
    extended_store(out, &p);
}

/* One exponentiation in the field, where multiplying by the order would take eight times longer. */
static int method_in_subgroup(const uint8_t *a) {
    extended p;
    pair pairings;
    extended_load(&p, a);
    torsion_pairings(&pairings, &p);
    const word trivial = fp_equal(&pairings.first, &fp_one) & fp_equal(&pairings.second, &fp_one);
    return (int)(trivial | extended_equal(&p, EDWARDS_IDENTITY));
}

/* Times the cofactor. Doubling has no exceptions. */
static void method_clear_cofactor(uint8_t *out, const uint8_t *a) {
    extended p;
    point multiple;
    extended_load(&p, a);
    point_pack(&multiple, &p);
    for (int factor = 1; factor < EDWARDS_COFACTOR; factor *= 2) {
        point_double(&multiple, &multiple);
    }
    point_store(out, &multiple);
}

#endif
