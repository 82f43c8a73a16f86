/* Computes Ed25519's nonce and challenge: SHA-512 of their inputs, reduced to a scalar. */
#ifndef CURVE25519_TRANSCRIPT_H
#define CURVE25519_TRANSCRIPT_H

#include "scalar.h"

#include <ctperf/sha512.h>

/* out = SHA-512(dom2(domain) || first || second || message) mod l. `second` may be NULL. */
static void hash_to_scalar(sc *out, const ctp_ed25519_domain *domain, const uint8_t first[32],
                           const uint8_t *second, const uint8_t *message, size_t length) {
    static const uint8_t TAG[] = "SigEd25519 no Ed25519 collisions";
    ctp_sha512_context hash;
    uint8_t digest[64];
    ctp_sha512_init(&hash);
    if (domain) {
        const uint8_t header[] = {domain->prehashed, domain->context_length};
        ctp_sha512_update(&hash, TAG, sizeof TAG - 1);
        ctp_sha512_update(&hash, header, sizeof header);
        ctp_sha512_update(&hash, domain->context, domain->context_length);
    }
    ctp_sha512_update(&hash, first, 32);
    ctp_sha512_update(&hash, second, second ? 32 : 0);
    ctp_sha512_update(&hash, message, length);
    ctp_sha512_final(&hash, digest);
    sc_load_wide(out, digest);
}

#endif
