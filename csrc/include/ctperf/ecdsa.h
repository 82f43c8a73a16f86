/* ECDSA (FIPS 186-5, RFC 6979) and ECDH (SEC 1) on the curves of prime order.
 *
 * Every integer is big-endian, in the curve's `bytes`. A private key is one integer, a public key
 * is x and y, and a signature is r and s. A digest has any length: its leading `bits` are used.
 *
 * On secp256k1 signing gives the lower of s and n - s, which libsecp256k1 demands.
 *
 * Each function checks all its inputs, and zeroes its output unless it returns CTP_ECDSA_OK.
 *
 * Secret:  private keys, nonces, noise, shared secrets, and the digest until it is signed. The
 *          status tells only whether they were in range.
 * Overlap: none.
 */
#ifndef CTPERF_ECDSA_H
#define CTPERF_ECDSA_H

#include <ctperf/hash.h>

enum { CTP_ECDSA_MAX_BYTES = 66 };

typedef enum {
    CTP_ECDSA_OK,
    CTP_ECDSA_PRIVATE_KEY_OUT_OF_RANGE, /* it is 0, or not below the order */
    CTP_ECDSA_UNUSABLE_NONCE,           /* likewise, or it makes r or s zero */
    CTP_ECDSA_POINT_WRONG_LENGTH,
    CTP_ECDSA_POINT_WRONG_PREFIX, /* its first byte is not 0, 2, 3 or 4 */
    CTP_ECDSA_POINT_AT_INFINITY,
    CTP_ECDSA_POINT_NOT_CANONICAL, /* a coordinate is not below the prime */
    CTP_ECDSA_POINT_OFF_CURVE,
    CTP_ECDSA_R_OUT_OF_RANGE, /* it is 0, or not below the order */
    CTP_ECDSA_S_OUT_OF_RANGE,
    CTP_ECDSA_MISMATCH, /* the signature is not one of this digest by this key */
} ctp_ecdsa_status;

typedef struct {
    const char *name;   /* such as "P-256" */
    size_t bits, bytes; /* of the order, and of the prime too */
    const uint8_t *order;
    const struct ctp_ecdsa_core *core; /* private */
} ctp_ecdsa_curve;

/* The curves of this build; NULL past the last. This links them all. <ctperf/built_ecdsa.h>
 * declares each by name, such as ctp_ecdsa_p256, and a program links only those that it names. */
const ctp_ecdsa_curve *ctp_ecdsa_at(size_t index);

ctp_ecdsa_status ctp_ecdsa_public_key(const ctp_ecdsa_curve *curve, uint8_t *public_key,
                                      const uint8_t *private_key);

/* Reads a point of SEC 1, compressed or not. */
ctp_ecdsa_status ctp_ecdsa_decode_vartime(const ctp_ecdsa_curve *curve, uint8_t *public_key,
                                          const uint8_t *encoding, size_t length);

/* Returns the length: 1 + bytes if compressed, and else 1 + 2 bytes. The key is not checked. */
size_t ctp_ecdsa_encode(const ctp_ecdsa_curve *curve, uint8_t *encoding, const uint8_t *public_key,
                        int compressed);

/* Derives the nonce by RFC 6979, with HMAC on `hash`. Without noise, the signature is
 * deterministic. Fresh random noise hedges it against faults (section 3.6). */
ctp_ecdsa_status ctp_ecdsa_sign(const ctp_ecdsa_curve *curve, uint8_t *signature,
                                const uint8_t *private_key, const ctp_hash *hash,
                                const uint8_t *digest, size_t digest_length, const uint8_t *noise,
                                size_t noise_length);

/* Signs with a given nonce, for test vectors and audits. A nonce that is repeated, or biased by a
 * few bits, reveals the key. */
ctp_ecdsa_status ctp_ecdsa_sign_with_nonce(const ctp_ecdsa_curve *curve, uint8_t *signature,
                                           const uint8_t *private_key, const uint8_t *nonce,
                                           const uint8_t *digest, size_t digest_length);

/* Accepts both s and its negative, as the standard does. */
ctp_ecdsa_status ctp_ecdsa_verify_vartime(const ctp_ecdsa_curve *curve, const uint8_t *public_key,
                                          const uint8_t *signature, const uint8_t *digest,
                                          size_t digest_length);

/* shared = the x of private_key times the peer's public key. */
ctp_ecdsa_status ctp_ecdh(const ctp_ecdsa_curve *curve, uint8_t *shared, const uint8_t *private_key,
                          const uint8_t *public_key);

#endif
