/* XOR of two buffers. */
#ifndef CTPERF_XOR_H
#define CTPERF_XOR_H

#include <stddef.h>
#include <stdint.h>

/* Secret:  a and b, but not their length.
 * Overlap: out is either an input, or apart from it. */
void ctp_xor(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t length);

#endif
