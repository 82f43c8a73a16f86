/* Ed25519 key expansion and signing (RFC 8032, sections 5.1.5 and 5.1.6). */
#ifndef CURVE25519_SIGN_H
#define CURVE25519_SIGN_H

#include "multiply.h"
#include "transcript.h"

static void encode_base_multiple(uint8_t out[32], const sc *k) {
    point multiple;
    point_mul_base(&multiple, k);
    point_encode(out, &multiple);
}

void CTP_OF_BACKEND(ctp_ed25519_expand)(ctp_ed25519_key *key, const uint8_t seed[32]) {
    uint8_t digest[64];
    sc a;
    ctp_sha512(digest, seed, 32);
    clamp(key->scalar, digest);
    memcpy(key->prefix, digest + 32, 32);
    sc_load(&a, key->scalar);
    encode_base_multiple(key->public_key, &a);
}

void CTP_OF_BACKEND(ctp_ed25519_sign)(uint8_t signature[64], const ctp_ed25519_key *key,
                                      const ctp_ed25519_domain *domain, const uint8_t *message,
                                      size_t length) {
    sc nonce;
    sc challenge;
    sc response;
    uint8_t commitment[32];
    hash_to_scalar(&nonce, domain, key->prefix, NULL, message, length);
    encode_base_multiple(commitment, &nonce);
    hash_to_scalar(&challenge, domain, commitment, key->public_key, message, length);
    sc_load(&response, key->scalar);
    sc_muladd(&response, &challenge, &response, &nonce);
    memcpy(signature, commitment, 32);
    sc_store(signature + 32, &response);
}

#endif
