/* Catalogue entries for ristretto255. entry.h explains what an entry is. */
/* A secret element is derived from 64 bytes, since most 32-byte strings encode none. */
#include "entry.h"

#include <ctperf/ristretto255.h>

/* secret: an encoding. out: the same, or the identity's, and whether it was valid. */
ENTRY(ristretto255_decode) {
    ctp_ristretto255 a;
    out[32] = (uint8_t)ctp_ristretto255_decode(&a, secret);
    ctp_ristretto255_encode(out, &a);
}

/* secret: a, b. out: a - b, and whether a = b. */
ENTRY(ristretto255_add) {
    ctp_ristretto255 a, b;
    ctp_ristretto255_derive(&a, secret);
    ctp_ristretto255_derive(&b, secret + 64);
    out[32] = (uint8_t)ctp_ristretto255_equal(&a, &b);
    ctp_ristretto255_neg(&b, &b);
    ctp_ristretto255_add(&a, &a, &b);
    ctp_ristretto255_encode(out, &a);
}

/* secret: a scalar, an element. */
ENTRY(ristretto255_mul) {
    ctp_ristretto255 a;
    ctp_ristretto255_derive(&a, secret + 32);
    ctp_ristretto255_mul(&a, &a, secret);
    ctp_ristretto255_encode(out, &a);
}

ENTRY(ristretto255_mul_base) {
    ctp_ristretto255 a;
    ctp_ristretto255_mul_base(&a, secret);
    ctp_ristretto255_encode(out, &a);
}
