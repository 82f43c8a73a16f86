/* The point encoding of gnark-crypto and arkworks, built on the public functions of
 * <ctperf/group.h>. <ctperf/edwards.h> has the contracts. */
#include <ctperf/edwards.h>
#include <ctperf/wipe.h>

enum { BYTES = 32, LAST = BYTES - 1 };

/* Whether x > (p - 1) / 2: just then 2x wraps around p and becomes odd. This overwrites x. */
static uint8_t is_larger(const ctp_group *group, uint8_t x[BYTES]) {
    ctp_field_add(ctp_group_coordinates(group), x, x, x);
    return x[LAST] & 1;
}

size_t ctp_edwards_encode_gnark(const ctp_group *group, uint8_t encoding[32], const uint8_t *a) {
    uint8_t xy[2 * BYTES];
    const size_t finite = (size_t)ctp_group_to_xy(group, xy, a);
    xy[BYTES] |= (uint8_t)(is_larger(group, xy) << 7);
    for (int i = 0; i < BYTES; i++) {
        encoding[i] = xy[BYTES + LAST - i];
    }
    ctp_wipe(xy, sizeof xy);
    return finite * BYTES;
}

/* Zcash's rule accepts the same strings, and gives the point or its negative. */
ctp_point_status ctp_edwards_decode_gnark_vartime(const ctp_group *group, uint8_t *out,
                                                  const uint8_t *encoding, size_t length) {
    if (length != BYTES) {
        ctp_group_identity(group, out);
        return CTP_POINT_WRONG_LENGTH;
    }
    const uint8_t larger = encoding[LAST] >> 7;
    const ctp_point_status status = ctp_group_decode_vartime(group, out, encoding, length);
    uint8_t xy[2 * BYTES];
    ctp_group_to_xy(group, xy, out);
    if (is_larger(group, xy) != larger) {
        ctp_group_neg(group, out, out);
    }
    return status;
}
