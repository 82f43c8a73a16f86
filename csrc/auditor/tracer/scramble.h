#ifndef CTPERF_SCRAMBLE_H
#define CTPERF_SCRAMBLE_H

#include <stdint.h>

/* A hash of one word. It is a bijection, so one changed word always changes a digest. */
static inline uint64_t scramble(uint64_t word) {
    word *= 0x9e3779b97f4a7c15; /* 2^64 over the golden ratio */
    word ^= word >> 32;
    word *= 0x9e3779b97f4a7c15;
    return word ^ word >> 29;
}

#endif
