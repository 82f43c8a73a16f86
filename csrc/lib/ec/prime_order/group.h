/* The curve as a ctp_group. Every point of it is in the subgroup. */
#ifndef PRIME_ORDER_GROUP_H
#define PRIME_ORDER_GROUP_H

#include "ec/curves/methods.h"
#include "hashing.h"
#include "sec1.h"

static ctp_point_status group_decode_vartime(uint8_t *out, const uint8_t *encoding, size_t length) {
    ec_affine p;
    ctp_point_status status = CTP_POINT_VALID;
    if (!sec1_is_infinity(encoding, length)) {
        status = sec1_decode_vartime(&p, encoding, length);
        if (status == CTP_POINT_VALID) {
            ec_store(out, &(ec_projective){p.x, p.y, fp_one});
            return status;
        }
    }
    ec_method_identity(out);
    return status;
}

/* Infinity is one zero byte, and the length tells it. */
static size_t group_encode(uint8_t *encoding, const uint8_t *a, int compressed) {
    uint8_t xy[2 * fp_bytes];
    const word finite = mask_of((word)ec_method_to_xy(xy, a));
    const word length = compressed ? fp_bytes : 2 * fp_bytes;
    const word prefix = compressed ? SEC1_COMPRESSED | (xy[sizeof xy - 1] & 1) : SEC1_UNCOMPRESSED;
    encoding[0] = (uint8_t)(finite & prefix);
    memcpy(encoding + 1, xy, length);
    return 1 + (finite & length);
}

static int group_in_subgroup(const uint8_t *a) {
    (void)a;
    return 1;
}

static void group_clear_cofactor(uint8_t *out, const uint8_t *a) {
    ec_projective p;
    ec_load(&p, a);
    ec_store(out, &p);
}

static void group_mul_by(uint8_t *out, const uint8_t *a, const fr *k,
                         void (*multiply)(ec_projective *, const ec_projective *, const fr *)) {
    ec_projective p;
    ec_load(&p, a);
    multiply(&p, &p, k);
    ec_store(out, &p);
}

static void group_mul_integer(uint8_t *out, const uint8_t *a, const uint8_t *integer,
                              size_t length) {
    fr k;
    fr_from_integer(&k, integer, length);
    group_mul_by(out, a, &k, ec_mul);
}

static void group_mul(uint8_t *out, const uint8_t *a, const uint8_t *scalar) {
    fr k;
    fr_from_bytes(&k, scalar);
    group_mul_by(out, a, &k, ec_mul);
}

static void group_mul_vartime(uint8_t *out, const uint8_t *a, const uint8_t *scalar) {
    fr k;
    fr_from_bytes(&k, scalar);
    group_mul_by(out, a, &k, ec_mul_vartime);
}

static void group_mul_generator(uint8_t *out, const uint8_t *scalar) {
    fr k;
    ec_projective p;
    fr_from_bytes(&k, scalar);
    ec_mul_generator(&p, &k);
    ec_store(out, &p);
}

extern const ctp_field CTP_OF_CURVE(fp), CTP_OF_CURVE(fr);

CTP_DESCRIPTOR(ctp_group, g1) = {
    .coordinates = &CTP_OF_CURVE(fp),
    .scalars = &CTP_OF_CURVE(fr),
    .wipe = wipe,
    .identity = ec_method_identity,
    .generator = ec_method_generator,
    .from_xy = ec_method_from_xy,
    .decode_vartime = group_decode_vartime,
    .to_xy = ec_method_to_xy,
    .encode = group_encode,
    .in_subgroup = group_in_subgroup,
    .equal = ec_method_equal,
    .add = ec_method_add,
    .neg = ec_method_neg,
    .clear_cofactor = group_clear_cofactor,
    .mul_integer = group_mul_integer,
    .mul = group_mul,
    .mul_vartime = group_mul_vartime,
    .mul_generator = group_mul_generator,
    .msm_scratch_bytes = ec_method_msm_scratch_bytes,
    .msm_vartime = ec_method_msm_vartime,
#ifdef SUITE_HASH
    .map = group_map,
    .hash = group_hash,
#endif
};

CTP_DEFINE_CURVE(.name = CURVE_NAME, .g1 = &CTP_OF_CURVE(g1))

#endif
