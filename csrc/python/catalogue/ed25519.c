/* Catalogue entries for Ed25519 and X25519. entry.h explains what an entry is. */
#include "entry.h"

#include <ctperf/ed25519.h>
#include <ctperf/wipe.h>
#include <ctperf/x25519.h>

#include <string.h>

enum { MESSAGE_BYTES = 64, SIGNED_BYTES = 64 + 32 + MESSAGE_BYTES, BATCH = 64 };

/* secret: the seed. out: scalar, prefix, public key. */
ENTRY(ed25519_expand) {
    ctp_ed25519_key key;
    ctp_ed25519_expand(&key, secret);
    memcpy(out, &key, sizeof key);
    ctp_wipe(&key, sizeof key);
}

/* secret: scalar, prefix, message. */
static void sign(uint8_t out[64], const uint8_t *secret, const uint8_t public_key[32],
                 const ctp_ed25519_domain *domain) {
    ctp_ed25519_key key;
    memcpy(key.scalar, secret, 32);
    memcpy(key.prefix, secret + 32, 32);
    memcpy(key.public_key, public_key, 32);
    ctp_ed25519_sign(out, &key, domain, secret + 64, MESSAGE_BYTES);
}

/* public_input: the public key. */
ENTRY(ed25519_sign) {
    sign(out, secret, public_input, NULL);
}

/* public_input: the public key, 1 for Ed25519ph or 0 for Ed25519ctx, the context's length, and
 * 7 bytes that start with the context. */
ENTRY(ed25519_sign_with_context) {
    ctp_ed25519_domain domain = {public_input + 34, public_input[33] & 7, public_input[32]};
    sign(out, secret, public_input, &domain);
}

/* public_input: signature, public key, message. */
ENTRY(ed25519_verify_with_decode) {
    out[0] = (uint8_t)ctp_ed25519_verify_vartime(public_input, public_input + 64, NULL,
                                                 public_input + 96, MESSAGE_BYTES);
}

/* public_input: 64 times the above, then the entropy. */
ENTRY(ed25519_batch64_per_sig_with_decode) {
    void *scratch = __builtin_alloca(ctp_ed25519_batch_scratch_bytes(BATCH));
    ctp_ed25519_signed_message batch[BATCH];
    for (size_t i = 0; i < BATCH; i++, public_input += SIGNED_BYTES) {
        batch[i] = (ctp_ed25519_signed_message){public_input, public_input + 64, public_input + 96,
                                                MESSAGE_BYTES};
    }
    out[0] = (uint8_t)ctp_ed25519_verify_batch_vartime(batch, BATCH, NULL, public_input, scratch);
}

ENTRY(x25519_public_key) {
    ctp_x25519_public_key(out, secret);
}

/* public_input: the peer's key. */
ENTRY(x25519) {
    ctp_x25519(out, secret, public_input);
}
