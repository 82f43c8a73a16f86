/* X25519 by the Montgomery ladder (RFC 7748, section 5), in constant time. */
#ifndef CURVE25519_LADDER_H
#define CURVE25519_LADDER_H

#include "ifma.h"
#include "points.h"
#include "scalar.h"

#include <ctperf/declassify.h>

/* Write numerator / denominator, and return whether it is zero. */
static word store_quotient(uint8_t out[32], const fe *numerator, const fe *denominator) {
    fe quotient;
    fe_inv(&quotient, denominator);
    fe_mul(&quotient, &quotient, numerator);
    fe_store(out, &quotient);
    return fe_is_zero(&quotient);
}

#ifdef CTP_ON_IFMA
typedef fe4 ladder_points, ladder_base;
#else
typedef ladder ladder_points;
typedef fe ladder_base;
#endif

/* The ladder. Each step leaves the doubled point first, so the points swap only when the bit
 * changes. */
CTP_INLINE void run_ladder(ladder_points *r, const ladder_base *base, const uint8_t k[32]) {
    word previous = 0;
    for (int i = 254; i >= 0; i--) {
        const word bit = k[i >> 3] >> (i & 7) & 1;
        ladder_step(r, r, base, bit ^ previous);
        previous = bit;
    }
}

/* x / z = k u. The last bit of k is 0, so the result is the doubled point. */
static void ladder_mul(fe *x, fe *z, const fe *u, const uint8_t k[32]) {
#ifdef CTP_ON_IFMA
    fe4 r;
    fe4 base;
    fe unused;
    fe4_pack(&r, (const fe *[]){&FE_ZERO, &FE_ONE, &FE_ONE, u});
    fe4_pack(&base, (const fe *[]){&FE_ONE, &FE_ONE, u, &FE_ONE});
    run_ladder(&r, &base, k);
    fe4_unpack((fe *[]){z, x, &unused, &unused}, &r);
#else
    ladder r = {.doubled_x = FE_ONE, .doubled_z = FE_ZERO, .sum_x = *u, .sum_z = FE_ONE};
    run_ladder(&r, u, k);
    *x = r.doubled_x;
    *z = r.doubled_z;
#endif
}

int CTP_OF_BACKEND(ctp_x25519)(uint8_t shared[32], const uint8_t private_key[32],
                               const uint8_t peer[32]) {
    PREFER_IFMA(ctp_x25519, shared, private_key, peer)
    uint8_t k[32];
    fe x;
    fe z;
    fe u;
    clamp(k, private_key);
    (void)fe_load_255(&u, peer); /* RFC 7748 accepts a u that is not canonical. */
    ladder_mul(&x, &z, &u, k);

    /* It is zero just when the peer's point has small order, which the peer knows. */
    word is_weak = store_quotient(shared, &x, &z);
    CTPERF_DECLASSIFY(&is_weak, sizeof is_weak);
    return (int)(is_weak ^ 1);
}

#endif
