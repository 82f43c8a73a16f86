/* Implements <ctperf/scalar25519.h>: integers modulo the group order l, on top of their generated
 * arithmetic. All of it is constant time. */
#ifndef CURVE25519_SCALAR_H
#define CURVE25519_SCALAR_H

#include "field.h"

static void sc_muladd(sc *out, const sc *a, const sc *b, const sc *c) {
    sc product;
    sc_mul(&product, a, b);
    sc_add(out, &product, c);
}

static void sc_load_wide(sc *out, const uint8_t wide[64]) {
    sc low;
    sc high;
    sc_load(&low, wide);
    sc_load(&high, wide + 32);
    sc_muladd(out, &high, &SC_TWO_TO_256, &low);
}

/* RFC 7748's clamping: a multiple of the cofactor, with bit 254 as its top bit. */
static void clamp(uint8_t out[32], const uint8_t in[32]) {
    memcpy(out, in, 32);
    out[0] &= 0xf8;
    out[31] = (uint8_t)((out[31] & 0x7f) | 0x40);
}

void CTP_OF_BACKEND(ctp_scalar25519_reduce)(uint8_t out[32], const uint8_t wide[64]) {
    sc reduced;
    sc_load_wide(&reduced, wide);
    sc_store(out, &reduced);
}

void CTP_OF_BACKEND(ctp_scalar25519_muladd)(uint8_t out[32], const uint8_t a[32],
                                            const uint8_t b[32], const uint8_t c[32]) {
    sc terms[3];
    sc_load(&terms[0], a);
    sc_load(&terms[1], b);
    sc_load(&terms[2], c);
    sc_muladd(&terms[0], &terms[0], &terms[1], &terms[2]);
    sc_store(out, &terms[0]);
}

void CTP_OF_BACKEND(ctp_scalar25519_inv)(uint8_t out[32], const uint8_t a[32]) {
    sc x;
    word words[SC_WORDS];
    sc_load(&x, a);
    sc_to_words(words, &x);
    invert_words(words, SC_MODULUS);
    sc_from_words(&x, words);
    sc_store(out, &x);
}

#endif
