/* Implements <ctperf/group.h> for a curve of prime order, on which every point is in the subgroup.
 */
#ifndef PRIME_ORDER_GROUP_H
#define PRIME_ORDER_GROUP_H

#include "ec/curves/methods.h"
#include "hashing.h"
#include "sec1.h"

static ctp_point_status ec_method_decode_vartime(uint8_t *out, const uint8_t *encoding,
                                                 size_t length) {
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
static size_t ec_method_encode(uint8_t *encoding, const uint8_t *a, int compressed) {
    uint8_t xy[2 * fp_bytes];
    const word finite = mask_of((word)ec_method_to_xy(xy, a));
    const word length = compressed ? fp_bytes : 2 * fp_bytes;
    const word prefix = compressed ? SEC1_COMPRESSED | (xy[sizeof xy - 1] & 1) : SEC1_UNCOMPRESSED;
    encoding[0] = (uint8_t)(finite & prefix);
    memcpy(encoding + 1, xy, length);
    return 1 + (finite & length);
}

static int ec_method_in_subgroup(const uint8_t *a) {
    (void)a;
    return 1;
}

static void ec_method_clear_cofactor(uint8_t *out, const uint8_t *a) {
    ec_projective p;
    ec_load(&p, a);
    ec_store(out, &p);
}

static void mul_bytes(uint8_t *out, const uint8_t *a, const fr *k,
                      void (*multiply)(ec_projective *, const ec_projective *, const fr *)) {
    ec_projective p;
    ec_load(&p, a);
    multiply(&p, &p, k);
    ec_store(out, &p);
}

static void ec_method_mul_integer(uint8_t *out, const uint8_t *a, const uint8_t *integer,
                                  size_t length) {
    fr k;
    fr_from_integer(&k, integer, length);
    mul_bytes(out, a, &k, ec_mul);
}

static void ec_method_mul(uint8_t *out, const uint8_t *a, const uint8_t *scalar) {
    fr k;
    fr_from_bytes(&k, scalar);
    mul_bytes(out, a, &k, ec_mul);
}

static void ec_method_mul_vartime(uint8_t *out, const uint8_t *a, const uint8_t *scalar) {
    fr k;
    fr_from_bytes(&k, scalar);
    mul_bytes(out, a, &k, ec_mul_vartime);
}

/* The complete formula suffices, because no point has order 2. */
static void ec_method_add(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    ec_projective p;
    ec_projective q;
    ec_load(&p, a);
    ec_load(&q, b);
    ec_add_complete(&p, &p, &q);
    ec_store(out, &p);
}

extern const ctp_field CTP_OF_CURVE(fp), CTP_OF_CURVE(fr);

CTP_DESCRIPTOR(ctp_group, g1) = {
    .coordinates = &CTP_OF_CURVE(fp),
    .scalars = &CTP_OF_CURVE(fr),
    .wipe = wipe,
    CTP_GROUP_METHODS(P_METHOD),
    .mul_vartime = ec_method_mul_vartime,
#ifdef SUITE_HASH
    .map = ec_method_map,
    .hash = ec_method_hash,
#endif
};

CTP_DEFINE_CURVE(.name = CURVE_NAME, .g1 = &CTP_OF_CURVE(g1))

#endif
