/* Implements <ctperf/f25519.h>, which exposes the generated field arithmetic on raw limbs. */
#ifndef CURVE25519_RAW_LIMBS_H
#define CURVE25519_RAW_LIMBS_H

#include "field.h"

_Static_assert(sizeof(fe) <= sizeof(ctp_f25519), "the public type must hold every layout");

/* The union has a member of the limbs' own type, and they are only ever read as that. */
#define OUT ((fe *)out)
#define IN(element) ((const fe *)(element))

void CTP_OF_BACKEND(ctp_f25519_from_bytes)(ctp_f25519 *out, const uint8_t in[32]) {
    fe_load(OUT, in);
}

void CTP_OF_BACKEND(ctp_f25519_to_bytes)(uint8_t out[32], const ctp_f25519 *a) {
    fe_store(out, IN(a));
}

void CTP_OF_BACKEND(ctp_f25519_add)(ctp_f25519 *out, const ctp_f25519 *a, const ctp_f25519 *b) {
    fe_add(OUT, IN(a), IN(b));
}

void CTP_OF_BACKEND(ctp_f25519_sub)(ctp_f25519 *out, const ctp_f25519 *a, const ctp_f25519 *b) {
    fe_sub(OUT, IN(a), IN(b));
}

void CTP_OF_BACKEND(ctp_f25519_mul)(ctp_f25519 *out, const ctp_f25519 *a, const ctp_f25519 *b) {
    fe_mul(OUT, IN(a), IN(b));
}

void CTP_OF_BACKEND(ctp_f25519_mul_chain)(ctp_f25519 *out, const ctp_f25519 *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fe_mul(OUT, IN(out), IN(b));
    }
}

void CTP_OF_BACKEND(ctp_f25519_neg)(ctp_f25519 *out, const ctp_f25519 *a) {
    fe_neg(OUT, IN(a));
}

void CTP_OF_BACKEND(ctp_f25519_sqr)(ctp_f25519 *out, const ctp_f25519 *a) {
    fe_sqr(OUT, IN(a));
}

void CTP_OF_BACKEND(ctp_f25519_reduce)(ctp_f25519 *out, const ctp_f25519 *a) {
    fe_reduce(OUT, IN(a));
}

void CTP_OF_BACKEND(ctp_f25519_inv)(ctp_f25519 *out, const ctp_f25519 *a) {
    fe_inv(OUT, IN(a));
}

int CTP_OF_BACKEND(ctp_f25519_sqrt_ratio)(ctp_f25519 *out, const ctp_f25519 *u,
                                          const ctp_f25519 *v) {
    return (int)fe_sqrt_ratio(OUT, IN(u), IN(v));
}

#undef OUT
#undef IN

#endif
