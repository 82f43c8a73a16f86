/* The parts of ECDSA and ECDH that are the same on every curve. */
#include "core.h"
#include "nonce.h"

#include <string.h>

static ctp_ecdsa_status zero_on_failure(ctp_ecdsa_status status, uint8_t *out, size_t length) {
    if (status != CTP_ECDSA_OK) {
        memset(out, 0, length);
    }
    return status;
}

ctp_ecdsa_status ctp_ecdsa_public_key(const ctp_ecdsa_curve *curve, uint8_t *public_key,
                                      const uint8_t *private_key) {
    const ctp_ecdsa_core_methods *core = CTP_METHODS(curve->core);
    const ctp_ecdsa_status status = core->public_key(public_key, private_key);
    core->wipe();
    return zero_on_failure(status, public_key, 2 * curve->bytes);
}

ctp_ecdsa_status ctp_ecdsa_decode_vartime(const ctp_ecdsa_curve *curve, uint8_t *public_key,
                                          const uint8_t *encoding, size_t length) {
    const ctp_ecdsa_core_methods *core = CTP_METHODS(curve->core);
    const ctp_ecdsa_status status = core->decode_vartime(public_key, encoding, length);
    return zero_on_failure(status, public_key, 2 * curve->bytes);
}

size_t ctp_ecdsa_encode(const ctp_ecdsa_curve *curve, uint8_t *encoding, const uint8_t *public_key,
                        int compressed) {
    const size_t length = compressed ? curve->bytes : 2 * curve->bytes;
    const int parity = public_key[2 * curve->bytes - 1] & 1;
    encoding[0] = (uint8_t)(compressed ? SEC1_COMPRESSED | parity : SEC1_UNCOMPRESSED);
    memcpy(encoding + 1, public_key, length);
    return 1 + length;
}

ctp_ecdsa_status ctp_ecdsa_sign(const ctp_ecdsa_curve *curve, uint8_t *signature,
                                const uint8_t *private_key, const ctp_hash *hash,
                                const uint8_t *digest, size_t digest_length, const uint8_t *noise,
                                size_t noise_length) {
    const ctp_ecdsa_core_methods *core = CTP_METHODS(curve->core);
    struct {
        ctp_nonces nonces;
        uint8_t k[CTP_ECDSA_MAX_BYTES], e[CTP_ECDSA_MAX_BYTES];
    } secret;
    ctp_ecdsa_status status;
    ctp_leading_bits(secret.e, curve->bits, digest, digest_length);
    ctp_nonces_init(&secret.nonces, hash, curve->order, curve->bits, private_key, secret.e, noise,
                    noise_length);
    do { /* A rejected candidate tells nothing of the next. */
        ctp_nonces_next(&secret.nonces, secret.k);
        status = core->sign(signature, private_key, secret.k, secret.e);
    } while (status == CTP_ECDSA_UNUSABLE_NONCE);
    ctp_wipe(&secret, sizeof secret);
    core->wipe();
    return zero_on_failure(status, signature, 2 * curve->bytes);
}

ctp_ecdsa_status ctp_ecdsa_sign_with_nonce(const ctp_ecdsa_curve *curve, uint8_t *signature,
                                           const uint8_t *private_key, const uint8_t *nonce,
                                           const uint8_t *digest, size_t digest_length) {
    const ctp_ecdsa_core_methods *core = CTP_METHODS(curve->core);
    uint8_t e[CTP_ECDSA_MAX_BYTES];
    ctp_leading_bits(e, curve->bits, digest, digest_length);
    const ctp_ecdsa_status status = core->sign(signature, private_key, nonce, e);
    ctp_wipe(e, sizeof e);
    core->wipe();
    return zero_on_failure(status, signature, 2 * curve->bytes);
}

ctp_ecdsa_status ctp_ecdsa_verify_vartime(const ctp_ecdsa_curve *curve, const uint8_t *public_key,
                                          const uint8_t *signature, const uint8_t *digest,
                                          size_t digest_length) {
    uint8_t e[CTP_ECDSA_MAX_BYTES];
    ctp_leading_bits(e, curve->bits, digest, digest_length);
    return CTP_METHODS(curve->core)->verify_vartime(public_key, signature, e);
}

ctp_ecdsa_status ctp_ecdh(const ctp_ecdsa_curve *curve, uint8_t *shared, const uint8_t *private_key,
                          const uint8_t *public_key) {
    const ctp_ecdsa_core_methods *core = CTP_METHODS(curve->core);
    const ctp_ecdsa_status status = core->exchange(shared, private_key, public_key);
    core->wipe();
    return zero_on_failure(status, shared, curve->bytes);
}
