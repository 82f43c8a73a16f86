/* Template on GROUP, FIELD and SCALAR: the group's descriptor. <ctperf/group.h> has the contracts.
 */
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

static void P(method_add_any)(uint8_t *out, const uint8_t *a, const uint8_t *b) {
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

static void P(method_mul_plain)(uint8_t *out, const uint8_t *a, const uint8_t *integer,
                                size_t length) {
    JACOBIAN p;
    P(load_jacobian)(&p, a);
    P(mul_plain)(&p, &p, integer, length);
    P(store_jacobian)(out, &p);
}

static void P(method_mul_split)(uint8_t *out, const uint8_t *a, const uint8_t *scalar) {
    JACOBIAN p;
    P(load_jacobian)(&p, a);
    P(mul_split)(&p, &p, scalar);
    P(store_jacobian)(out, &p);
}

static void P(method_mul_generator)(uint8_t *out, const uint8_t *scalar) {
    SCALAR k;
    PROJECTIVE p;
    S(from_bytes)(&k, scalar);
    P(mul_generator)(&p, &k);
    P(store)(out, &p);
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
    .identity = P(method_identity),
    .generator = P(method_generator),
    .from_xy = P(method_from_xy),
    .decode_vartime = P(method_decode_vartime),
    .to_xy = P(method_to_xy),
    .encode = P(method_encode),
    .in_subgroup = P(method_in_subgroup),
    .equal = P(method_equal),
    .add = P(method_add_any),
    .neg = P(method_neg),
    .clear_cofactor = P(method_clear_cofactor),
    .mul_integer = P(method_mul_plain),
    .mul = P(method_mul_split),
    .mul_vartime = P(method_mul_split),
    .mul_generator = P(method_mul_generator),
    .msm_scratch_bytes = P(method_msm_scratch_bytes),
    .msm_vartime = P(method_msm_vartime),
    .map = P(method_map),
    .hash = P(method_hash),
};
