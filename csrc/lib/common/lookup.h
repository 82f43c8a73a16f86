/* Constant-time table lookup: reads every row, and keeps the wanted one with a mask. */
#ifndef CTPERF_LOOKUP_H
#define CTPERF_LOOKUP_H

#include "common/word.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>

/* Where a row is not whole vectors, the last one overlaps the one before. */
CTP_INLINE size_t part_at(size_t part, size_t row_bytes) {
    const size_t last = row_bytes - sizeof(__m256i);
    return part * sizeof(__m256i) < last ? part * sizeof(__m256i) : last;
}
#endif

#define LOOKUP_MAX_BYTES 320

/* Copy row `index` of `count` rows. A row is whole words, at most LOOKUP_MAX_BYTES; its size
 * should be a constant, so that the row stays in registers.
 * Secret: the index and the rows. */
CTP_INLINE void lookup(void *out, const void *table, size_t row_bytes, word count, word index) {
    CTP_ASSERT(index < count);
    CTP_ASSERT(row_bytes <= LOOKUP_MAX_BYTES && row_bytes % sizeof(word) == 0);
    const uint8_t *row = table;
#ifdef __AVX2__
    if (row_bytes >= sizeof(__m256i)) {
        const size_t parts = (row_bytes + sizeof(__m256i) - 1) / sizeof(__m256i);
        __m256i found[LOOKUP_MAX_BYTES / sizeof(__m256i)] = {0};
        __m256i countdown = _mm256_set1_epi32((int)index);
        for (word i = 0; i < count; i++, row += row_bytes) {
            __m256i mask = _mm256_cmpeq_epi32(countdown, _mm256_setzero_si256());
            __asm__("" : "+x"(mask)); /* the barrier, for a vector */
            countdown = _mm256_sub_epi32(countdown, _mm256_set1_epi32(1));
#pragma GCC unroll 10
            for (size_t j = 0; j < parts; j++) {
                const __m256i part =
                    _mm256_loadu_si256((const __m256i *)(row + part_at(j, row_bytes)));
                found[j] = _mm256_or_si256(found[j], _mm256_and_si256(mask, part));
            }
        }
#pragma GCC unroll 10
        for (size_t j = 0; j < parts; j++) {
            _mm256_storeu_si256((__m256i *)((uint8_t *)out + part_at(j, row_bytes)), found[j]);
        }
        return;
    }
#endif
    word found[LOOKUP_MAX_BYTES / sizeof(word)] = {0};
    for (word i = 0; i < count; i++, row += row_bytes) {
        const word mask = mask_of(is_zero(i ^ index));
#pragma GCC unroll 40
        for (size_t j = 0; j < row_bytes / sizeof(word); j++) {
            word part;
            memcpy(&part, row + j * sizeof part, sizeof part);
            found[j] |= mask & part;
        }
    }
    memcpy(out, found, row_bytes);
}

#endif
