/* Catalogue entries for ECDSA on whole messages. entry.h explains what an entry is. */
#include "entry.h"

#include <ctperf/built_curves.h>
#include <ctperf/built_ecdsa.h>
#include <ctperf/ecdsa_message.h>
#include <string.h>

#if CTP_HAS_CURVE_p256
/* secret: the key, the message and the noise, 32 bytes each. */
ENTRY(p256_message) {
    const ctp_ecdsa_scheme scheme = {.curve = &ctp_ecdsa_p256, .hash = &ctp_hash_sha256};
    uint8_t key[32];
    memcpy(key, secret, sizeof key);
    key[0] &= 0x7f; /* These two bring it into range. */
    key[31] |= 1;
    memset(out, 0, CTP_ECDSA_MAX_SIGNATURE_BYTES);
    ctp_ecdsa_sign_message(&scheme, out, key, secret + 32, 32, secret + 64);
}
#endif
