/* Catalogue entries for hashing to Curve25519, and the message expanders. entry.h explains what an
 * entry is. */
#include "entry.h"

#include <ctperf/expand.h>
#include <ctperf/hash_to_25519.h>

static const uint8_t TAG[] = "ctperf catalogue";

ENTRY(expand_message) {
    ctp_expand_message_xmd(out, 100, &ctp_hash_sha256, secret, 32, TAG, sizeof TAG - 1);
    ctp_expand_message_xof(out + 100, 200, &ctp_hash_shake128, secret, 32, TAG, sizeof TAG - 1);
}

ENTRY(hash_to_25519) {
    ctp_edwards25519_hash(out, secret, 32, TAG, sizeof TAG - 1, 1);
    ctp_curve25519_hash(out + 32, secret, 32, TAG, sizeof TAG - 1, 0);
}
