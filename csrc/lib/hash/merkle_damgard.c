/* The Merkle-Damgard construction, which SHA-1 and SHA-2 share: buffering and padding. A block is
 * 16 words, so its size is a power of two. */
#include "common/endian.h"
#include "common/stack.h"
#include "hash/kernels.h"

#include <string.h>

static void compress(ctp_hash_context *context, const uint8_t *blocks, size_t length) {
    context->hash->compress(&context->chain.state, blocks, length);
    ctp_wipe_frame();
}

void ctp_merkle_damgard_update(ctp_hash_context *context, const uint8_t *data, size_t length) {
    const size_t size = context->hash->block_bytes;
    while (length > 0) {
        const size_t waiting = context->chain.length & (size - 1);
        size_t taken = length & ~(size - 1);
        if (waiting == 0 && taken > 0) {
            compress(context, data, taken);
        } else {
            taken = length < size - waiting ? length : size - waiting;
            memcpy(context->chain.block + waiting, data, taken);
            if (waiting + taken == size) {
                compress(context, context->chain.block, size);
            }
        }
        context->chain.length += taken;
        data += taken;
        length -= taken;
    }
}

void ctp_merkle_damgard_finish(ctp_hash_context *context, uint8_t *digest) {
    const size_t size = context->hash->block_bytes;
    const size_t length_bytes = size >> 3; /* two words */
    const uint64_t length = context->chain.length;
    uint8_t *const block = context->chain.block;
    size_t used = length & (size - 1);
    block[used++] = 0x80;
    memset(block + used, 0, size - used);
    if (used > size - length_bytes) {
        compress(context, block, size);
        memset(block, 0, size);
    }
    if (length_bytes > 8) {
        block[size - 9] = (uint8_t)(length >> 61);
    }
    store_be64(block + size - 8, length << 3);
    compress(context, block, size);
    for (size_t i = 0; i < 8; i++) {
        if (length_bytes > 8) {
            store_be64(block + 8 * i, context->chain.state.words64[i]);
        } else {
            store_be32(block + 4 * i, context->chain.state.words32[i]);
        }
    }
    memcpy(digest, block, context->hash->digest_bytes);
}
