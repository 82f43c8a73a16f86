/* Derives an X25519 public key, by fixed-base multiplication on the Edwards curve. */
#ifndef CURVE25519_X25519_H
#define CURVE25519_X25519_H

#include "ladder.h"
#include "multiply.h"

/* The Edwards tables are faster than a ladder, and u = (1 + y) / (1 - y). */
void CTP_OF_BACKEND(ctp_x25519_public_key)(uint8_t public_key[32], const uint8_t private_key[32]) {
    uint8_t clamped[32];
    sc k;
    point multiple;
    extended p;
    fe sum;
    fe difference;
    clamp(clamped, private_key);
    sc_load(&k, clamped);
    point_mul_base(&multiple, &k);
    point_unpack(&p, &multiple);
    fe_add(&sum, &p.z, &p.y);
    fe_sub(&difference, &p.z, &p.y);
    (void)store_quotient(public_key, &sum, &difference);
}

#endif
