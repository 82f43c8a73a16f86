/* The nonces of RFC 6979, for an order of `bits` bits, at most 8 CTP_ECDSA_MAX_BYTES.
 *
 * Integers are big-endian, in the bytes of the order. Only sizes are public.
 */
#ifndef CTPERF_ECDSA_NONCE_H
#define CTPERF_ECDSA_NONCE_H

#include <ctperf/hmac.h>

/* The caller wipes it, and the stack. */
typedef struct {
    ctp_hmac_context keyed; /* with K */
    uint8_t v[CTP_HASH_MAX_DIGEST_BYTES];
    size_t bits;
    int used;
} ctp_nonces;

/* out = the leading `bits` bits of the data, or all of it if that is less: bits2int. */
void ctp_leading_bits(uint8_t *out, size_t bits, const uint8_t *data, size_t length);

/* `e` is the leading bits of the digest, and `noise` the additional data of section 3.6. */
void ctp_nonces_init(ctp_nonces *nonces, const ctp_hash *hash, const uint8_t *order, size_t bits,
                     const uint8_t *private_key, const uint8_t *e, const uint8_t *noise,
                     size_t noise_length);

/* The next candidate. It is below 2^bits, but may be out of range. */
void ctp_nonces_next(ctp_nonces *nonces, uint8_t *candidate);

#endif
