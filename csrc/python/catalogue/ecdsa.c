/* ECDSA and ECDH on each curve. A point is in the uncompressed form of SEC 1. */
#include "entry.h"

#include <ctperf/built_ecdsa.h>
#include <string.h>

enum { MESSAGE_BYTES = 64, MAX_BYTES = CTP_ECDSA_MAX_BYTES };

/* Makes any bytes a scalar in range: shorter than the order, and not zero. */
static void make_scalar(const ctp_ecdsa_curve *curve, uint8_t *out, const uint8_t *secret) {
    memcpy(out, secret, curve->bytes);
    out[0] &= (uint8_t)((1U << ((curve->bits - 1) & 7)) - 1);
    out[curve->bytes - 1] |= 2;
}

static const ctp_hash *digest_for(const ctp_ecdsa_curve *curve, uint8_t *digest,
                                  const uint8_t *message) {
    const ctp_hash *hash = curve->bits <= 256   ? &ctp_hash_sha256
                           : curve->bits <= 384 ? &ctp_hash_sha384
                                                : &ctp_hash_sha512;
    ctp_hash_digest(digest, hash, message, MESSAGE_BYTES);
    return hash;
}

/* secret: the key, the message. */
UNUSED static void sign(const ctp_ecdsa_curve *curve, BUFFERS) {
    uint8_t key[MAX_BYTES], digest[CTP_HASH_MAX_DIGEST_BYTES];
    make_scalar(curve, key, secret);
    const ctp_hash *hash = digest_for(curve, digest, secret + curve->bytes);
    ctp_ecdsa_sign(curve, out, key, hash, digest, hash->digest_bytes, NULL, 0);
}

/* secret: the nonce, the key. out: a signature, the public key. */
UNUSED static void nonce(const ctp_ecdsa_curve *curve, BUFFERS) {
    static const uint8_t digest[] = {1};
    uint8_t k[MAX_BYTES], key[MAX_BYTES], public_key[2 * MAX_BYTES];
    make_scalar(curve, k, secret);
    make_scalar(curve, key, secret + curve->bytes);
    ctp_ecdsa_sign_with_nonce(curve, out, key, k, digest, sizeof digest);
    ctp_ecdsa_public_key(curve, public_key, key);
    ctp_ecdsa_encode(curve, out + 2 * curve->bytes, public_key, 0);
}

/* public_input: the signature, the public key, the message. */
UNUSED static void verify(const ctp_ecdsa_curve *curve, BUFFERS) {
    uint8_t digest[CTP_HASH_MAX_DIGEST_BYTES];
    const uint8_t *xy = public_input + 2 * curve->bytes + 1;
    const ctp_hash *hash = digest_for(curve, digest, xy + 2 * curve->bytes);
    *out = !ctp_ecdsa_verify_vartime(curve, xy, public_input, digest, hash->digest_bytes);
}

/* public_input: the peer's key. */
UNUSED static void ecdh(const ctp_ecdsa_curve *curve, BUFFERS) {
    uint8_t key[MAX_BYTES];
    make_scalar(curve, key, secret);
    ctp_ecdh(curve, out, key, public_input + 1);
}

#define CURVE_ENTRY(curve, run)                                                                    \
    ENTRY(curve##_##run) {                                                                         \
        run(&ctp_ecdsa_##curve, out, secret, public_input);                                        \
    }

#define ENTRIES(curve)                                                                             \
    CURVE_ENTRY(curve, sign)                                                                       \
    CURVE_ENTRY(curve, nonce)                                                                      \
    CURVE_ENTRY(curve, verify)                                                                     \
    CURVE_ENTRY(curve, ecdh)                                                                       \
    EXPORTED int catalogue_##curve##_bits(void) {                                                  \
        return (int)ctp_ecdsa_##curve.bits;                                                        \
    }

CTP_EACH_ECDSA_CURVE(ENTRIES)
