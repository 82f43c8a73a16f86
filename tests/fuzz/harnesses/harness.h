/* An input starts with the choice of a decoder, and the rest is decoded. libFuzzer keeps it in
 * a block of just its size, so AddressSanitizer sees any read beyond it. */
#ifndef CTPERF_FUZZ_HARNESS_H
#define CTPERF_FUZZ_HARNESS_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static inline int same(const uint8_t *a, size_t a_length, const uint8_t *b, size_t b_length) {
    return a_length == b_length && memcmp(a, b, a_length) == 0;
}

#endif
