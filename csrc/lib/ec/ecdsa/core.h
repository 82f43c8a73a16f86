/* The arithmetic of ECDSA and ECDH on one curve: a table of methods for each implementation.
 *
 * Arguments are as in <ctperf/ecdsa.h>, but `e` is the digest already cut to the size of the order.
 * After a failure an output holds anything. `wipe` clears as much stack as the methods use.
 */
#ifndef CTPERF_ECDSA_CORE_H
#define CTPERF_ECDSA_CORE_H

#include "common/implementations.h"

#include <ctperf/ecdsa.h>

typedef struct {
    void (*wipe)(void);
    ctp_ecdsa_status (*public_key)(uint8_t *public_key, const uint8_t *private_key);
    ctp_ecdsa_status (*decode_vartime)(uint8_t *public_key, const uint8_t *encoding, size_t length);
    ctp_ecdsa_status (*sign)(uint8_t *signature, const uint8_t *private_key, const uint8_t *nonce,
                             const uint8_t *e);
    ctp_ecdsa_status (*verify_vartime)(const uint8_t *public_key, const uint8_t *signature,
                                       const uint8_t *e);
    ctp_ecdsa_status (*exchange)(uint8_t *shared, const uint8_t *private_key,
                                 const uint8_t *public_key);
} ctp_ecdsa_core_methods;

typedef struct ctp_ecdsa_core {
    const ctp_ecdsa_core_methods *impls[CTP_IMPL_COUNT];
} ctp_ecdsa_core;

/* The first byte of a point of SEC 1. A compressed one adds the parity of y. */
enum { SEC1_INFINITY = 0, SEC1_COMPRESSED = 2, SEC1_UNCOMPRESSED = 4 };

#endif
