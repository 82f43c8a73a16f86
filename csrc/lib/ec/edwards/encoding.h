/* Affine coordinates and encodings. <ctperf/group.h> has the contracts.
 *
 * Compressed, as in Zcash: y, little-endian, with the low bit of x in the top bit.
 * Uncompressed: x and then y, each little-endian. A point at infinity has no encoding.
 */
#ifndef EDWARDS_ENCODING_H
#define EDWARDS_ENCODING_H

#include "points.h"

enum { XY_BYTES = 2 * fp_bytes };

_Static_assert(fp_bits < 8 * fp_bytes, "the sign of x needs a spare bit");

static void reverse_coordinate(uint8_t out[fp_bytes], const uint8_t in[fp_bytes]) {
    for (int i = 0; i < fp_bytes; i++) {
        out[i] = in[fp_bytes - 1 - i];
    }
}

/* x^2 = above / below, by the curve's equation. */
static void x_squared(fp *above, fp *below, const fp *y) {
    fp_sqr(above, y);
    fp_mul(below, above, &EDWARDS_D);
    fp_sub(below, &EDWARDS_A, below);
    fp_sub(above, &fp_one, above);
}

static ctp_point_status accept(uint8_t *out, const fp *x, const fp *y, word canonical) {
    fp above;
    fp below;
    fp square;
    extended p;
    x_squared(&above, &below, y);
    fp_sqr(&square, x);
    const word on_curve = same_ratio(&square, &fp_one, &above, &below);
    extended_from_xy(&p, x, y);
    extended_select(&p, EDWARDS_IDENTITY, &p, canonical & on_curve);
    extended_store(out, &p);
    return (ctp_point_status)((mask_of(canonical ^ 1) & CTP_POINT_NOT_CANONICAL) |
                              (mask_of(canonical & (on_curve ^ 1)) & CTP_POINT_OFF_CURVE));
}

static ctp_point_status method_from_xy(uint8_t *out, const uint8_t *xy) {
    fp x;
    fp y;
    const word canonical = fp_from_bytes(&x, xy + X_AT) & fp_from_bytes(&y, xy + Y_AT);
    return accept(out, &x, &y, canonical);
}

static ctp_point_status decompress_vartime(uint8_t *out, const uint8_t encoding[fp_bytes]) {
    uint8_t digits[fp_bytes];
    fp x;
    fp y;
    fp below;
    reverse_coordinate(digits, encoding);
    const word odd = digits[0] >> 7;
    digits[0] &= 0x7f;
    word canonical = fp_from_bytes(&y, digits);
    x_squared(&x, &below, &y);
    canonical &= (fp_is_zero(&x) & odd) ^ 1; /* x = 0 must not have the sign bit */
    fp_inv_vartime(&below, &below);
    fp_mul(&x, &x, &below);
    fp_sqrt(&x, &x); /* Without a root this gives zero, which then fails the equation. */
    fp_neg_if(&x, odd);
    return accept(out, &x, &y, canonical);
}

static ctp_point_status method_decode_vartime(uint8_t *out, const uint8_t *encoding,
                                              size_t length) {
    if (length == fp_bytes) {
        return decompress_vartime(out, encoding);
    }
    if (length == XY_BYTES) {
        uint8_t xy[XY_BYTES];
        reverse_coordinate(xy + X_AT, encoding + X_AT);
        reverse_coordinate(xy + Y_AT, encoding + Y_AT);
        return method_from_xy(out, xy);
    }
    method_identity(out);
    return CTP_POINT_WRONG_LENGTH;
}

static int method_to_xy(uint8_t *xy, const uint8_t *a) {
    fp x;
    fp y;
    fp scale;
    fp_from_bytes(&x, a + X_AT);
    fp_from_bytes(&y, a + Y_AT);
    fp_from_bytes(&scale, a + Z_AT);
    fp_inv(&scale, &scale);
    fp_mul(&x, &x, &scale);
    fp_mul(&y, &y, &scale);
    fp_to_bytes(xy + X_AT, &x);
    fp_to_bytes(xy + Y_AT, &y);
    return (int)(fp_is_zero(&scale) ^ 1);
}

static size_t method_encode(uint8_t *encoding, const uint8_t *a, int compressed) {
    uint8_t xy[XY_BYTES];
    const word finite = (word)method_to_xy(xy, a);
    if (compressed) {
        xy[Y_AT] |= (uint8_t)(xy[Y_AT - 1] << 7);
        reverse_coordinate(encoding, xy + Y_AT);
    } else {
        reverse_coordinate(encoding + X_AT, xy + X_AT);
        reverse_coordinate(encoding + Y_AT, xy + Y_AT);
    }
    return (size_t)(mask_of(finite) & (compressed ? fp_bytes : XY_BYTES));
}

#endif
