/* Multiples on Jubjub and Bandersnatch, from affine point to affine point.
 * public: x and y, then the scalar, all big-endian. out: x and y. */
#include "entry.h"

#include <ctperf/built_curves.h>
#include <ctperf/edwards.h>

enum { ELEMENT_BYTES = 32, SCALAR_AT = 2 * ELEMENT_BYTES };

typedef void multiplication(const ctp_group *, uint8_t *, const uint8_t *, const uint8_t *);

UNUSED static void multiply(uint8_t *out, const uint8_t *in, const ctp_group *group,
                            multiplication *method) {
    uint8_t point[3 * ELEMENT_BYTES];
    ctp_group_from_xy(group, point, in);
    method(group, point, point, in + SCALAR_AT);
    ctp_group_to_xy(group, out, point);
}

/* secret: an integer of 32 bytes. out: the length, and that multiple of the generator. */
UNUSED static void encode_gnark(uint8_t *out, const uint8_t *secret, const ctp_group *group) {
    uint8_t scalar[ELEMENT_BYTES], point[3 * ELEMENT_BYTES];
    ctp_field_reduce(ctp_group_scalars(group), scalar, secret, ELEMENT_BYTES);
    ctp_group_mul_generator(group, point, scalar);
    out[0] = (uint8_t)ctp_edwards_encode_gnark(group, out + 1, point);
}

#define ENTRIES(curve)                                                                             \
    ENTRY(curve##_encode_gnark) {                                                                  \
        encode_gnark(out, secret, ctp_curve_##curve.g1);                                           \
    }                                                                                              \
    ENTRY(curve##_mul) {                                                                           \
        multiply(out, public_input, ctp_curve_##curve.g1, ctp_group_mul);                          \
    }                                                                                              \
    ENTRY(curve##_mul_vartime) {                                                                   \
        multiply(out, public_input, ctp_curve_##curve.g1, ctp_group_mul_vartime);                  \
    }

#if CTP_HAS_CURVE_jubjub
ENTRIES(jubjub)
#endif
#if CTP_HAS_CURVE_bandersnatch
ENTRIES(bandersnatch)
#endif
