/* The type `word` and constant-time helpers on it, for code that is written once for 32 and 64
 * bits. Include it after a generated field, which defines FE_WORD_BITS. */
#ifndef CTPERF_WORD_H
#define CTPERF_WORD_H

#include "common/checks.h"

#define WORD_BITS FE_WORD_BITS

#if WORD_BITS == 64
typedef uint64_t word;
typedef int64_t signed_word;
typedef ctp_int128 signed_wide;
#define WORD_SHIFT 6
#define WORD_MASK ctp_mask64
#else
typedef uint32_t word;
typedef int32_t signed_word;
typedef int64_t signed_wide;
#define WORD_SHIFT 5
#define WORD_MASK ctp_mask32
#endif

/* A secret condition is a word that holds 0 or 1. This turns 1 into all ones, behind an optimiser
 * barrier. */
CTP_INLINE word mask_of(word condition) {
    CTP_ASSERT(condition <= 1);
    return WORD_MASK(condition);
}

CTP_INLINE word top_bit(word x) {
    return x >> (WORD_BITS - 1);
}

CTP_INLINE word is_zero(word x) {
    CTP_BARRIER(word, x);
    return top_bit(~x & (x - 1));
}

/* The word that starts at a bit of an integer, with zeros beyond both of its ends.
 * Secret: the integer, but not the position. */
CTP_INLINE word word_at(const word *integer, int count, int position) {
    const int index = position >> WORD_SHIFT;
    const int shift = position & (WORD_BITS - 1);
    const word low = index >= 0 && index < count ? integer[index] : 0;
    const word high = index >= -1 && index + 1 < count ? integer[index + 1] : 0;
    return low >> shift | high << 1 << (WORD_BITS - 1 - shift);
}

#endif
