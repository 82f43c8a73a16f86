/* Chains of products in a pairing curve's fields, for benchmarks: one product is too short to time
 * through bytes. Only a program that names them links them. */
#ifndef PAIRING_CHAINS_H
#define PAIRING_CHAINS_H

#include "common/implementations.h"

#include <stdint.h>

/* out = a b^count, or else a^(2^count) if b is NULL. Each step waits for the last. */
typedef void ctp_chain(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t count);

typedef struct {
    ctp_chain *fields[5]; /* the scalars, and then the tower from Fp upward */
} ctp_chains_methods;

typedef struct {
    const ctp_chains_methods *impls[CTP_IMPL_COUNT];
} ctp_chains;

/* NOLINTBEGIN(bugprone-macro-parentheses): `field` is a type. */
#define CTP_DEFINE_CHAIN(field)                                                                    \
    static void field##_chain(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t count) {    \
        field x;                                                                                   \
        field y;                                                                                   \
        field##_from_bytes(&x, a);                                                                 \
        field##_from_bytes(&y, b ? b : a);                                                         \
        for (size_t i = 0; i < count; i++) {                                                       \
            if (b) {                                                                               \
                field##_mul(&x, &x, &y);                                                           \
            } else {                                                                               \
                field##_sqr(&x, &x);                                                               \
            }                                                                                      \
        }                                                                                          \
        field##_to_bytes(out, &x);                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
