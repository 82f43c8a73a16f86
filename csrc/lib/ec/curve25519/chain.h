/* A chain of field multiplications for benchmarks, which pays for dispatch only once. */
#ifndef CURVE25519_CHAIN_H
#define CURVE25519_CHAIN_H

#include <ctperf/f25519.h>
#include <stddef.h>

/* out *= b^count, where each product waits for the last. */
void ctp_f25519_mul_chain(ctp_f25519 *out, const ctp_f25519 *b, size_t count);

#endif
