/* ECDSA as most protocols use it: on a message, with the signature in DER. */
#ifndef CTPERF_ECDSA_MESSAGE_H
#define CTPERF_ECDSA_MESSAGE_H

#include <ctperf/der_signature.h>
#include <ctperf/ecdsa.h>

enum {
    CTP_ECDSA_NOISE_BYTES = 32,
    CTP_ECDSA_MAX_SIGNATURE_BYTES = 2 * CTP_ECDSA_MAX_BYTES + CTP_DER_OVERHEAD,
};

typedef struct {
    const ctp_ecdsa_curve *curve;
    const ctp_hash *hash;
    int prehashed;   /* the message is already the digest */
    int fixed_width; /* the signature is r and s side by side, rather than DER */
} ctp_ecdsa_scheme;

/* Returns the signature's length, or 0 if the key is out of range. The signature has room for
 * CTP_ECDSA_MAX_SIGNATURE_BYTES. `noise` is NULL, or CTP_ECDSA_NOISE_BYTES fresh random bytes.
 * Secret: the key, the noise and the message. */
size_t ctp_ecdsa_sign_message(const ctp_ecdsa_scheme *scheme, uint8_t *signature,
                              const uint8_t *private_key, const uint8_t *message, size_t length,
                              const uint8_t *noise);

/* Returns 1 if the signature is valid. To learn why one is not, call the functions of
 * <ctperf/der_signature.h> and <ctperf/ecdsa.h>. */
int ctp_ecdsa_verify_message_vartime(const ctp_ecdsa_scheme *scheme, const uint8_t *public_key,
                                     const uint8_t *signature, size_t signature_length,
                                     const uint8_t *message, size_t length);

#endif
