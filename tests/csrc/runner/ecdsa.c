/* <ctperf/ecdsa.h>. The first input names the curve, and the first byte out is the status. */
#include "curves.h"

#include <ctperf/ecdsa.h>
#include <string.h>

const ctp_ecdsa_curve *ecdsa_curve_named(bytes name) {
    const ctp_ecdsa_curve *curve;
    for (size_t i = 0; (curve = ctp_ecdsa_at(i)) != NULL; i++)
        if (strlen(curve->name) == name.length && !memcmp(curve->name, name.data, name.length))
            return curve;
    refuse("unknown curve");
}

static void ecdsa_public_key(uint8_t *out, const bytes *in) {
    out[0] = ctp_ecdsa_public_key(ecdsa_curve_named(in[0]), out + 1, in[1].data);
}

static void ecdsa_decode(uint8_t *out, const bytes *in) {
    out[0] = ctp_ecdsa_decode_vartime(ecdsa_curve_named(in[0]), out + 1, in[1].data, in[1].length);
}

/* In: a public key, and one byte that is 1 for the compressed form. Out: the length first. */
static void ecdsa_encode(uint8_t *out, const bytes *in) {
    out[0] =
        (uint8_t)ctp_ecdsa_encode(ecdsa_curve_named(in[0]), out + 1, in[1].data, in[2].data[0]);
}

/* In: the private key, the hash's number, the digest, noise. */
static void ecdsa_sign(uint8_t *out, const bytes *in) {
    static const ctp_hash *const hashes[] = {
        &ctp_hash_sha1, &ctp_hash_sha224, &ctp_hash_sha256, &ctp_hash_sha384, &ctp_hash_sha512,
    };
    out[0] = ctp_ecdsa_sign(ecdsa_curve_named(in[0]), out + 1, in[1].data, hashes[in[2].data[0]],
                            in[3].data, in[3].length, in[4].data, in[4].length);
}

/* In: the private key, the nonce, the digest. */
static void ecdsa_sign_with_nonce(uint8_t *out, const bytes *in) {
    out[0] = ctp_ecdsa_sign_with_nonce(ecdsa_curve_named(in[0]), out + 1, in[1].data, in[2].data,
                                       in[3].data, in[3].length);
}

/* In: the public key, the signature, the digest. */
static void ecdsa_verify(uint8_t *out, const bytes *in) {
    out[0] = ctp_ecdsa_verify_vartime(ecdsa_curve_named(in[0]), in[1].data, in[2].data, in[3].data,
                                      in[3].length);
}

/* In: the private key, the peer's public key. */
static void ecdh(uint8_t *out, const bytes *in) {
    out[0] = ctp_ecdh(ecdsa_curve_named(in[0]), out + 1, in[1].data, in[2].data);
}

#define ANY ANY_LENGTH

const operation ecdsa_operations[] = {
    {"ecdsa_public_key", ecdsa_public_key, ANY, {ANY, ANY}, ONCE},
    {"ecdsa_decode", ecdsa_decode, ANY, {ANY, ANY}, ONCE},
    {"ecdsa_encode", ecdsa_encode, ANY, {ANY, ANY, 1}, ONCE},
    {"ecdsa_sign", ecdsa_sign, ANY, {ANY, ANY, 1, ANY, ANY}, ONCE},
    {"ecdsa_sign_with_nonce", ecdsa_sign_with_nonce, ANY, {ANY, ANY, ANY, ANY}, ONCE},
    {"ecdsa_verify", ecdsa_verify, 1, {ANY, ANY, ANY, ANY}, ONCE},
    {"ecdh", ecdh, ANY, {ANY, ANY, ANY}, ONCE},
    {0},
};
