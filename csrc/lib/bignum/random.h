/* A deterministic generator of random integers: SHA-512 of a secret seed and a counter. */
#ifndef CTPERF_BIGNUM_RANDOM_H
#define CTPERF_BIGNUM_RANDOM_H

#include "montgomery.h"

#include <ctperf/sha512.h>

typedef struct {
    const uint8_t *seed; /* 32 bytes */
    uint32_t counter;
} random_stream;

/* Fill whole blocks, with the same integer for either size of word. */
CTP_OUT_OF_LINE void draw(word *out, size_t count, random_stream *stream) {
    uint8_t input[36], digest[BLOCK_BITS / 8];
    memcpy(input, stream->seed, 32);
    for (size_t start = 0; start < count; start += BLOCK_WORDS, stream->counter++) {
        for (int i = 0; i < 4; i++) {
            input[32 + i] = (uint8_t)(stream->counter >> (8 * i));
        }
        ctp_sha512(digest, input, sizeof input);
        load_words(out + start, digest, sizeof digest);
    }
}

/* A spare block makes the bias negligible. */
CTP_OUT_OF_LINE void draw_residue(word *out, const ring *r, random_stream *stream) {
    word x[MAX_WORDS + BLOCK_WORDS];
    draw(x, r->count + BLOCK_WORDS, stream);
    residue(out, x, r->count + BLOCK_WORDS, r);
}

#endif
