/* SHA-512, as a shorthand for <ctperf/hash.h> with ctp_hash_sha512. The data is secret; its length
 * is public. */
#ifndef CTPERF_SHA512_H
#define CTPERF_SHA512_H

#include <ctperf/hash.h>

typedef ctp_hash_context ctp_sha512_context;

void ctp_sha512_init(ctp_sha512_context *context);
void ctp_sha512_update(ctp_sha512_context *context, const uint8_t *data, size_t length);

/* Write the digest and wipe the context. */
void ctp_sha512_final(ctp_sha512_context *context, uint8_t digest[64]);

void ctp_sha512(uint8_t digest[64], const uint8_t *data, size_t length);

#endif
