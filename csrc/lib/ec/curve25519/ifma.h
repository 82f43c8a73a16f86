/* On a CPU with AVX-512 IFMA, the back end "adx" forwards X25519 and Ed25519 verification to a
 * second implementation, which keeps each point in four vector lanes. */
#ifndef CURVE25519_IFMA_H
#define CURVE25519_IFMA_H

#include "common/cpu.h"

/* Hands the call to that implementation, if this CPU can run it. */
#ifdef CTP_PREFERS_IFMA
#define PREFER_IFMA(name, ...)                                                                     \
    extern __typeof__(CTP_OF_BACKEND(name)) name##_ifma;                                           \
    if (ctp_ifma_usable()) {                                                                       \
        return name##_ifma(__VA_ARGS__);                                                           \
    }
#else
#define PREFER_IFMA(name, ...)
#endif

#endif
