/* Declares the implementations of each compression function and of Keccak, and what the hashes'
 * files share. common/isa.h says which exist in this build. */
#ifndef CTPERF_HASH_KERNELS_H
#define CTPERF_HASH_KERNELS_H

#include "common/isa.h"

#include <ctperf/hash.h>

void ctp_merkle_damgard_update(ctp_hash_context *context, const uint8_t *data, size_t length);
void ctp_merkle_damgard_finish(ctp_hash_context *context, uint8_t *digest);

/* The last fields of the ctp_hash of SHA-1 or SHA-2. */
#define MERKLE_DAMGARD(function)                                                                   \
    .update = ctp_merkle_damgard_update, .finish = ctp_merkle_damgard_finish, .compress = (function)

/* The identifier 2.16.840.1.101.3.4.2.number. */
#define NIST_HASH(number) .oid_bytes = 9, .oid = {0x60, 0x86, 0x48, 1, 101, 3, 4, 2, (number)}

extern const uint32_t ctp_sha1_constants[4], ctp_sha256_constants[64];
extern const uint64_t ctp_sha512_constants[80], ctp_keccak_constants[24];

/* The length is in bytes, and a positive number of whole blocks. */
typedef void compression(ctp_hash_state *state, const uint8_t *blocks, size_t length);
compression ctp_sha1_ni, ctp_sha256_ni, ctp_sha1_aarch64, ctp_sha256_aarch64;
compression ctp_sha512_avx2, ctp_sha512_avx512, ctp_sha512_aarch64, ctp_sha512_armv7;

/* XOR each whole block of `rate` bytes into the state, and permute it. Returns the bytes taken.
 * The rate is whole lanes, and at most the length; with a rate of 0 this only permutes, once. */
typedef size_t absorption(uint8_t state[200], const uint8_t *data, size_t length, size_t rate);
absorption ctp_keccak_portable, ctp_keccak_bmi, ctp_keccak_avx512, ctp_keccak_aarch64,
    ctp_keccak_armv7;

#endif
