/* The suites of RFC 9380 for edwards25519 and curve25519, with SHA-512 and Elligator 2.
 *
 * Each is hash_to_curve (_RO_) if `uniform`, and else encode_to_curve (_NU_). The point lies in the
 * subgroup of prime order. Secret: the message and the point. Overlap: free.
 */
#ifndef CTPERF_HASH_TO_25519_H
#define CTPERF_HASH_TO_25519_H

#include <stddef.h>
#include <stdint.h>

/* Writes the encoding of RFC 8032. */
void ctp_edwards25519_hash(uint8_t encoding[32], const uint8_t *message, size_t length,
                           const uint8_t *tag, size_t tag_length, int uniform);

/* Writes u and v, little-endian. X25519 takes u. */
void ctp_curve25519_hash(uint8_t uv[64], const uint8_t *message, size_t length, const uint8_t *tag,
                         size_t tag_length, int uniform);

#endif
