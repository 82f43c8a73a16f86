/* The buffering that AES-CTR and Salsa20 share: applies a key stream that comes in blocks to data
 * of any length, and keeps the unused bytes for the next call. */
#ifndef CTPERF_CIPHER_STREAM_H
#define CTPERF_CIPHER_STREAM_H

#include "common/isa.h"
#include "common/stack.h"

#include <string.h>

typedef struct {
    void *context;
    /* XOR the next blocks into the data, at least one of `count`. Returns how many. */
    size_t (*run)(void *context, uint8_t *out, const uint8_t *in, size_t count);
    int block_shift;
    uint8_t *spare, *spare_bytes;
} stream;

/* How many of `count` blocks there are before a 32-bit counter wraps. */
CTP_INLINE size_t before_wrap(uint32_t counter, size_t count) {
    const uint32_t after_this = ~counter;
    return count - 1 > after_this ? (size_t)after_this + 1 : count;
}

CTP_INLINE void apply_stream(stream s, uint8_t *out, const uint8_t *in, size_t length) {
    const size_t size = (size_t)1 << s.block_shift;
    while (length > 0) {
        size_t taken = 0;
        if (*s.spare_bytes > 0) {
            const size_t spare = *s.spare_bytes;
            for (; taken < spare && taken < length; taken++) {
                out[taken] = in[taken] ^ s.spare[size - spare + taken];
            }
            *s.spare_bytes = (uint8_t)(spare - taken);
        } else if (length >= size) {
            taken = s.run(s.context, out, in, length >> s.block_shift) << s.block_shift;
        } else {
            memset(s.spare, 0, size);
            s.run(s.context, s.spare, s.spare, 1);
            *s.spare_bytes = (uint8_t)size;
        }
        out += taken;
        in += taken;
        length -= taken;
    }
}

#endif
