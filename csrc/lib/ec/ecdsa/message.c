/* ECDSA on whole messages: adds hashing and DER. <ctperf/ecdsa_message.h> has the contracts. */
#include <ctperf/declassify.h>
#include <ctperf/ecdsa_message.h>
#include <ctperf/wipe.h>
#include <string.h>

/* Returns the digest, and changes the length to that of the digest. */
static const uint8_t *digest_of(uint8_t space[CTP_HASH_MAX_DIGEST_BYTES],
                                const ctp_ecdsa_scheme *scheme, const uint8_t *message,
                                size_t *length) {
    if (scheme->prehashed) {
        return message;
    }
    ctp_hash_digest(space, scheme->hash, message, *length);
    *length = scheme->hash->digest_bytes;
    return space;
}

size_t ctp_ecdsa_sign_message(const ctp_ecdsa_scheme *scheme, uint8_t *signature,
                              const uint8_t *private_key, const uint8_t *message, size_t length,
                              const uint8_t *noise) {
    const size_t size = scheme->curve->bytes;
    uint8_t space[CTP_HASH_MAX_DIGEST_BYTES];
    uint8_t fixed[2 * CTP_ECDSA_MAX_BYTES];
    const uint8_t *const digest = digest_of(space, scheme, message, &length);
    ctp_ecdsa_status status =
        ctp_ecdsa_sign(scheme->curve, fixed, private_key, scheme->hash, digest, length, noise,
                       noise ? CTP_ECDSA_NOISE_BYTES : 0);
    ctp_wipe(space, sizeof space);
    /* The caller learns the status, and publishes the signature. */
    CTPERF_DECLASSIFY(&status, sizeof status);
    CTPERF_DECLASSIFY(fixed, 2 * size);
    if (status != CTP_ECDSA_OK) {
        return 0;
    }
    if (scheme->fixed_width) {
        memcpy(signature, fixed, 2 * size);
        return 2 * size;
    }
    return ctp_der_signature_encode_vartime(signature, fixed, size);
}

int ctp_ecdsa_verify_message_vartime(const ctp_ecdsa_scheme *scheme, const uint8_t *public_key,
                                     const uint8_t *signature, size_t signature_length,
                                     const uint8_t *message, size_t length) {
    const size_t size = scheme->curve->bytes;
    uint8_t space[CTP_HASH_MAX_DIGEST_BYTES];
    uint8_t fixed[2 * CTP_ECDSA_MAX_BYTES];
    if (!scheme->fixed_width) {
        if (ctp_der_signature_decode_vartime(fixed, size, signature, signature_length)) {
            return 0;
        }
        signature = fixed;
    } else if (signature_length != 2 * size) {
        return 0;
    }
    const uint8_t *const digest = digest_of(space, scheme, message, &length);
    return ctp_ecdsa_verify_vartime(scheme->curve, public_key, signature, digest, length) ==
           CTP_ECDSA_OK;
}
