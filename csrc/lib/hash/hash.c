/* The generic hash interface, which calls the functions of a ctp_hash. <ctperf/hash.h> has the
 * contracts. */
#include <ctperf/hash.h>
#include <ctperf/wipe.h>
#include <string.h>

/* The `start` of a sponge is all zeros, so this suits both kinds of hash. */
void ctp_hash_init(ctp_hash_context *context, const ctp_hash *hash) {
    const size_t started = sizeof hash->start;
    context->hash = hash;
    context->chain.state = hash->start;
    memset((uint8_t *)&context->sponge + started, 0, sizeof context->sponge - started);
}

void ctp_hash_update(ctp_hash_context *context, const uint8_t *data, size_t length) {
    context->hash->update(context, data, length);
}

void ctp_hash_final(ctp_hash_context *context, uint8_t *digest) {
    context->hash->finish(context, digest);
    ctp_wipe(context, sizeof *context);
}

void ctp_hash_digest(uint8_t *digest, const ctp_hash *hash, const uint8_t *data, size_t length) {
    ctp_hash_context context;
    ctp_hash_init(&context, hash);
    ctp_hash_update(&context, data, length);
    ctp_hash_final(&context, digest);
}
