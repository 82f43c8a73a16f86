/* The points of an elliptic curve, and their subgroup of prime order.
 *
 * A point is its projective X, Y and Z: three elements of the coordinate field, with x = X/Z and
 * y = Y/Z. It has many representations, and none depends on the back end. A scalar is an element
 * of the scalar field.
 *
 * Requires: points come from these functions, and scalars are canonical.
 * Secret:   every point, scalar, message and returned bit, except in `_vartime` functions.
 * Overlap:  an output may be an input.
 */
#ifndef CTPERF_GROUP_H
#define CTPERF_GROUP_H

#include <ctperf/field.h>

typedef struct ctp_group ctp_group;

typedef enum {
    CTP_POINT_VALID,
    CTP_POINT_WRONG_LENGTH,
    CTP_POINT_WRONG_FLAGS,   /* its first byte or bits are none that the encoding allows */
    CTP_POINT_NOT_CANONICAL, /* a coordinate is not below the prime, or spare bits are set */
    CTP_POINT_OFF_CURVE,
} ctp_point_status;

const ctp_field *ctp_group_coordinates(const ctp_group *group);
const ctp_field *ctp_group_scalars(const ctp_group *group);

void ctp_group_identity(const ctp_group *group, uint8_t *out);
void ctp_group_generator(const ctp_group *group, uint8_t *out);

/* These two take any bytes, and give the identity for an invalid point. They check the curve, but
 * not the subgroup. `xy` is two coordinates. An encoding is public. */
ctp_point_status ctp_group_from_xy(const ctp_group *group, uint8_t *out, const uint8_t *xy);
ctp_point_status ctp_group_decode_vartime(const ctp_group *group, uint8_t *out,
                                          const uint8_t *encoding, size_t length);

/* Returns 1, or 0 and zeros for the point at infinity. */
int ctp_group_to_xy(const ctp_group *group, uint8_t *xy, const uint8_t *a);

/* Writes the standard encoding of a point. Returns its length, which is less than the size of a
 * point. */
size_t ctp_group_encode(const ctp_group *group, uint8_t *encoding, const uint8_t *a,
                        int compressed);

/* For any points of the curve. `integer` is big-endian. */
int ctp_group_in_subgroup(const ctp_group *group, const uint8_t *a);
int ctp_group_equal(const ctp_group *group, const uint8_t *a, const uint8_t *b);
void ctp_group_add(const ctp_group *group, uint8_t *out, const uint8_t *a, const uint8_t *b);
void ctp_group_neg(const ctp_group *group, uint8_t *out, const uint8_t *a);
void ctp_group_clear_cofactor(const ctp_group *group, uint8_t *out, const uint8_t *a);
void ctp_group_mul_integer(const ctp_group *group, uint8_t *out, const uint8_t *a,
                           const uint8_t *integer, size_t length);

/* For points of the subgroup. */
void ctp_group_mul(const ctp_group *group, uint8_t *out, const uint8_t *a, const uint8_t *scalar);
void ctp_group_mul_vartime(const ctp_group *group, uint8_t *out, const uint8_t *a,
                           const uint8_t *scalar);
void ctp_group_mul_generator(const ctp_group *group, uint8_t *out, const uint8_t *scalar);

/* out = part `part` of the sum of scalars[i] points[i]. The `parts` parts add up to the sum, and
 * each may run on its own thread, with its own scratch space. That is aligned as by malloc. */
size_t ctp_group_msm_scratch_bytes(const ctp_group *group, size_t count, size_t parts);
void ctp_group_msm_vartime(const ctp_group *group, uint8_t *out, const uint8_t *points,
                           const uint8_t *scalars, size_t count, size_t part, size_t parts,
                           void *scratch);

/* RFC 9380, for a group that has a suite. `map` takes a coordinate to a point of the curve.
 * `hash` is hash_to_curve if `uniform`, and else encode_to_curve. The tag is public. */
int ctp_group_can_hash(const ctp_group *group);
void ctp_group_map(const ctp_group *group, uint8_t *out, const uint8_t *u);
void ctp_group_hash(const ctp_group *group, uint8_t *out, const uint8_t *message, size_t length,
                    const uint8_t *tag, size_t tag_length, int uniform);

#endif
