/* Compressed points of Jubjub and Bandersnatch as gnark-crypto and arkworks write them.
 *
 * That is y, little-endian, with the top bit set if x > (p - 1) / 2. <ctperf/group.h> follows
 * Zcash and sets it if x is odd, so half of the encodings of one mean the negative in the other.
 *
 * Requires: the group is that of Jubjub or Bandersnatch. The rest is as in <ctperf/group.h>.
 */
#ifndef CTPERF_EDWARDS_H
#define CTPERF_EDWARDS_H

#include <ctperf/group.h>

/* Returns 32, or 0 for a point at infinity. */
size_t ctp_edwards_encode_gnark(const ctp_group *group, uint8_t encoding[32], const uint8_t *a);

ctp_point_status ctp_edwards_decode_gnark_vartime(const ctp_group *group, uint8_t *out,
                                                  const uint8_t *encoding, size_t length);

#endif
