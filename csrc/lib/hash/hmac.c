/* HMAC and HKDF-Expand. <ctperf/hmac.h> has the contracts. */
#include "common/endian.h"

#include <ctperf/hmac.h>
#include <ctperf/wipe.h>
#include <string.h>

static const uint64_t INNER_PAD = 0x3636363636363636, OUTER_PAD = 0x5c5c5c5c5c5c5c5c;

/* Flip these bits in every 8 bytes of the block, and start a hash with it. */
static void start(ctp_hash_context *context, const ctp_hash *hash,
                  uint8_t block[CTP_HASH_MAX_BLOCK_BYTES], uint64_t bits) {
    for (size_t i = 0; i < hash->block_bytes; i += 8) {
        store_le64(block + i, load_le64(block + i) ^ bits);
    }
    ctp_hash_init(context, hash);
    ctp_hash_update(context, block, hash->block_bytes);
}

void ctp_hmac_init(ctp_hmac_context *context, const ctp_hash *hash, const uint8_t *key,
                   size_t key_length) {
    uint8_t block[CTP_HASH_MAX_BLOCK_BYTES] = {0};
    if (key_length > hash->block_bytes) {
        ctp_hash_digest(block, hash, key, key_length);
    } else if (key_length > 0) {
        memcpy(block, key, key_length);
    }
    start(&context->inner, hash, block, INNER_PAD);
    start(&context->outer, hash, block, INNER_PAD ^ OUTER_PAD);
    ctp_wipe(block, sizeof block);
}

void ctp_hmac_update(ctp_hmac_context *context, const uint8_t *data, size_t length) {
    ctp_hash_update(&context->inner, data, length);
}

void ctp_hmac_final(ctp_hmac_context *context, uint8_t *tag) {
    uint8_t inner[CTP_HASH_MAX_DIGEST_BYTES];
    ctp_hash_final(&context->inner, inner);
    ctp_hash_update(&context->outer, inner, context->outer.hash->digest_bytes);
    ctp_hash_final(&context->outer, tag);
    ctp_wipe(inner, sizeof inner);
}

void ctp_hmac(uint8_t *tag, const ctp_hash *hash, const uint8_t *key, size_t key_length,
              const uint8_t *data, size_t length) {
    ctp_hmac_context context;
    ctp_hmac_init(&context, hash, key, key_length);
    ctp_hmac_update(&context, data, length);
    ctp_hmac_final(&context, tag);
}

int ctp_hkdf_expand(uint8_t *out, size_t length, const ctp_hash *hash, const uint8_t *key,
                    size_t key_length, const uint8_t *info, size_t info_length) {
    const size_t size = hash->digest_bytes;
    if (length > 255 * size) {
        return 0;
    }
    ctp_hmac_context keyed;
    uint8_t piece[CTP_HASH_MAX_DIGEST_BYTES];
    ctp_hmac_init(&keyed, hash, key, key_length);
    uint8_t counter = 1;
    for (size_t done = 0; done < length; done += size, counter++) {
        ctp_hmac_context context = keyed;
        ctp_hmac_update(&context, piece, done > 0 ? size : 0);
        ctp_hmac_update(&context, info, info_length);
        ctp_hmac_update(&context, &counter, 1);
        ctp_hmac_final(&context, piece);
        memcpy(out + done, piece, length - done < size ? length - done : size);
    }
    ctp_wipe(&keyed, sizeof keyed);
    ctp_wipe(piece, sizeof piece);
    return 1;
}
