/* Decodes points in the format of SEC 1 (section 2.3.4), compressed or not. Variable time. */
#ifndef PRIME_ORDER_SEC1_H
#define PRIME_ORDER_SEC1_H

#include "ec/ecdsa/core.h"

static int sec1_is_infinity(const uint8_t *encoding, size_t length) {
    return length == 1 && encoding[0] == SEC1_INFINITY;
}

/* For any encoding but that of infinity. */
static ctp_point_status sec1_decode_vartime(ec_affine *out, const uint8_t *encoding,
                                            size_t length) {
    if (length == 1 + 2 * fp_bytes) {
        return encoding[0] == SEC1_UNCOMPRESSED ? ec_load_affine(out, encoding + 1)
                                                : CTP_POINT_WRONG_FLAGS;
    }
    if (length != 1 + fp_bytes) {
        return CTP_POINT_WRONG_LENGTH;
    }
    if ((encoding[0] & ~1) != SEC1_COMPRESSED) {
        return CTP_POINT_WRONG_FLAGS;
    }
    if (!fp_from_bytes(&out->x, encoding + 1)) {
        return CTP_POINT_NOT_CANONICAL;
    }
    ec_right_side(&out->y, &out->x);
    if (!fp_sqrt(&out->y, &out->y)) {
        return CTP_POINT_OFF_CURVE;
    }
    /* The root is even. It is not 0, as no point has order 2, so its negative is odd. */
    fp_neg_if(&out->y, encoding[0] & 1);
    return CTP_POINT_VALID;
}

#endif
