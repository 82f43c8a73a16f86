/* Implements <ctperf/group.h> for G1 or G2: methods on bytes, and the descriptor. A template on
 * GROUP, FIELD and SCALAR. */
#include "ec/curves/methods.h"

#include <ctperf/hash.h>

CTP_OUT_OF_LINE void P(load_jacobian)(JACOBIAN *out, const uint8_t *in) {
    PROJECTIVE p;
    P(load)(&p, in);
    P(to_jacobian)(out, &p);
}

CTP_OUT_OF_LINE void P(store_jacobian)(uint8_t *out, const JACOBIAN *p) {
    PROJECTIVE q;
    P(to_projective)(&q, p);
    P(store)(out, &q);
}

static void P(method_add)(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    JACOBIAN p, q;
    P(load_jacobian)(&p, a);
    P(load_jacobian)(&q, b);
    P(add)(&p, &p, &q);
    P(store_jacobian)(out, &p);
}

static int P(method_in_subgroup)(const uint8_t *a) {
    PROJECTIVE p;
    P(load)(&p, a);
    return (int)P(in_subgroup)(&p);
}

static void P(method_clear_cofactor)(uint8_t *out, const uint8_t *a) {
    PROJECTIVE p;
    P(load)(&p, a);
    P(clear_cofactor)(&p);
    P(store)(out, &p);
}

static void P(method_mul_integer)(uint8_t *out, const uint8_t *a, const uint8_t *integer,
                                  size_t length) {
    JACOBIAN p;
    P(load_jacobian)(&p, a);
    P(mul_plain)(&p, &p, integer, length);
    P(store_jacobian)(out, &p);
}

static void P(method_mul)(uint8_t *out, const uint8_t *a, const uint8_t *scalar) {
    JACOBIAN p;
    P(load_jacobian)(&p, a);
    P(mul_split)(&p, &p, scalar);
    P(store_jacobian)(out, &p);
}

static void P(method_map)(uint8_t *out, const uint8_t *u) {
    FIELD element;
    PROJECTIVE p;
    F(from_bytes)(&element, u);
    P(map_to_curve)(&p.x, &p.y, &p.z, &element);
    P(store)(out, &p);
}

static void P(method_hash)(uint8_t *out, const uint8_t *message, size_t length, const uint8_t *tag,
                           size_t tag_length, int uniform) {
    PROJECTIVE p;
    P(hash_to_curve)(&p.x, &p.y, &p.z, uniform ? 2 : 1, &ctp_hash_sha256, message, length, tag,
                     tag_length);
    P(clear_cofactor)(&p);
    P(store)(out, &p);
}

/* The deepest frames hold a table of 16 points, in three coordinates. */
static CTP_DEFINE_STACK_WIPE(P(wipe), 4096 + 128 * sizeof(FIELD))

CTP_DESCRIPTOR(ctp_group, GROUP) = {
    .coordinates = &CTP_OF_CURVE(FIELD),
    .scalars = &CTP_OF_CURVE(SCALAR),
    .wipe = P(wipe),
    CTP_GROUP_METHODS(P_METHOD),
    .mul_vartime = P(method_mul),
    .map = P(method_map),
    .hash = P(method_hash),
};
