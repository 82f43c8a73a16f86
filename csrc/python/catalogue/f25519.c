/* Catalogue entries for Curve25519's field and scalars. entry.h explains what an entry is. */
/* Field elements and scalars come and go as 32 little-endian bytes each. */
#include "ec/curve25519/chain.h"
#include "entry.h"

#include <ctperf/f25519.h>
#include <ctperf/scalar25519.h>

static ctp_f25519 element(const uint8_t bytes[32]) {
    ctp_f25519 a;
    ctp_f25519_from_bytes(&a, bytes);
    return a;
}

/* secret: a, b. out: a + b, a - b, -a. */
ENTRY(f25519_add) {
    ctp_f25519 a = element(secret), b = element(secret + 32), result;
    ctp_f25519_add(&result, &a, &b);
    ctp_f25519_to_bytes(out, &result);
    ctp_f25519_sub(&result, &a, &b);
    ctp_f25519_to_bytes(out + 32, &result);
    ctp_f25519_neg(&result, &a);
    ctp_f25519_reduce(&result, &result);
    ctp_f25519_to_bytes(out + 64, &result);
}

/* secret: a, b. public_input: n, in 2 bytes. out: a * b^n, each product waiting for the last. */
ENTRY(f25519_mul) {
    ctp_f25519 a = element(secret), b = element(secret + 32);
    const size_t count = public_input[0] | (size_t)public_input[1] << 8;
    if (count > 0) {
        ctp_f25519_mul(&a, &a, &b);
        ctp_f25519_mul_chain(&a, &b, count - 1);
    }
    ctp_f25519_to_bytes(out, &a);
}

ENTRY(f25519_sqr) {
    ctp_f25519 a = element(secret);
    ctp_f25519_sqr(&a, &a);
    ctp_f25519_to_bytes(out, &a);
}

ENTRY(f25519_inv) {
    ctp_f25519 a = element(secret);
    ctp_f25519_inv(&a, &a);
    ctp_f25519_to_bytes(out, &a);
}

/* secret: u, v. out: the root, and whether u/v is a square. */
ENTRY(f25519_sqrt_ratio) {
    ctp_f25519 u = element(secret), v = element(secret + 32), root;
    out[32] = (uint8_t)ctp_f25519_sqrt_ratio(&root, &u, &v);
    ctp_f25519_to_bytes(out, &root);
}

/* secret: 64 bytes. */
ENTRY(scalar25519_reduce) {
    ctp_scalar25519_reduce(out, secret);
}

/* secret: a, b, c. */
ENTRY(scalar25519_muladd) {
    ctp_scalar25519_muladd(out, secret, secret + 32, secret + 64);
}

ENTRY(scalar25519_inv) {
    ctp_scalar25519_inv(out, secret);
}
