/* Signatures in DER, and ECDSA on messages. */
#include "curves.h"

#include <ctperf/ecdsa_message.h>
#include <string.h>

/* In: the width of r, and the DER. Out: the status, and if that is 0 the signature. */
static void der_decode(uint8_t *out, const bytes *in) {
    uint8_t fixed[2 * UINT8_MAX];
    out[0] = ctp_der_signature_decode_vartime(fixed, in[0].data[0], in[1].data, in[1].length);
    memcpy(out + 1, fixed, expected_length() - 1);
}

/* Out: the length first. */
static void der_encode(uint8_t *out, const bytes *in) {
    out[0] = (uint8_t)ctp_der_signature_encode_vartime(out + 1, in[0].data, in[0].length / 2);
}

/* In: the curve, the private key, the message. Out: its signature with SHA-256, if that verifies.
 */
static void ecdsa_message(uint8_t *out, const bytes *in) {
    const ctp_ecdsa_scheme scheme = {.curve = ecdsa_curve_named(in[0]), .hash = &ctp_hash_sha256};
    uint8_t key[2 * CTP_ECDSA_MAX_BYTES], der[CTP_ECDSA_MAX_SIGNATURE_BYTES];
    ctp_ecdsa_public_key(scheme.curve, key, in[1].data);
    const size_t length =
        ctp_ecdsa_sign_message(&scheme, der, in[1].data, in[2].data, in[2].length, NULL);
    if (length == expected_length() &&
        ctp_ecdsa_verify_message_vartime(&scheme, key, der, length, in[2].data, in[2].length))
        memcpy(out, der, length);
}

const operation signatures_operations[] = {
    {"der_decode", der_decode, ANY_LENGTH, {1, ANY_LENGTH}, ONCE},
    {"der_encode", der_encode, ANY_LENGTH, {ANY_LENGTH}, ONCE},
    {"ecdsa_message", ecdsa_message, ANY_LENGTH, {ANY_LENGTH, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {0},
};
