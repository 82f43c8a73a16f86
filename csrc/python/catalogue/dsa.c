/* Catalogue entries for DSA. entry.h explains what an entry is. */
#include "entry.h"

#include <ctperf/dsa.h>

#include <string.h>

enum { P_BYTES = 128, Q_BYTES = 20 };

/* secret: x, a digest. public_input: p, q, g. out: y, the signature. */
ENTRY(dsa_sign) {
    const ctp_dsa_domain domain = {public_input, public_input + P_BYTES,
                                   public_input + P_BYTES + Q_BYTES, P_BYTES, Q_BYTES};
    ctp_bignum_scratch scratch;
    uint8_t x[Q_BYTES];
    memcpy(x, secret, Q_BYTES);
    x[0] &= 0x7f; /* whether it is in range is public */
    x[Q_BYTES - 1] |= 1;
    ctp_dsa_public_key(&domain, out, x, &scratch);
    ctp_dsa_sign(&domain, out + P_BYTES, x, &ctp_hash_sha256, secret + Q_BYTES, 32, NULL, 0,
                 &scratch);
}
