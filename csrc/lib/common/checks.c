/* The assertions of the checking build. No other build compiles this file. */
#include "common/checks.h"

#include <stdio.h>
#include <stdlib.h>

/* Holds the difference of two limbs. Without __int128, limbs have 32 bits. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 difference;
#else
typedef int64_t difference;
#endif

_Noreturn void ctp_assertion_failed(const char *where, const char *claim) {
    (void)fprintf(stderr, "ctperf: assertion failed in %s: %s\n", where, claim);
    abort();
}

void ctp_assert_bounds(const char *where, const void *operands, size_t first, size_t end,
                       const ctp_bounds *bounds) {
    const size_t lanes = bounds->lanes, size = lanes * bounds->count;
    for (size_t start = first * size; start < end * size; start += size) {
        for (size_t lane = 0; lane < lanes; lane++) {
            difference room = 0; /* the largest value minus this one, rounded down to limb i */
            for (size_t i = 0, at = start + lane; i < bounds->count; i++, at += lanes) {
                const struct ctp_limb_bounds *allowed = &bounds->limbs[i];
                const uint64_t limb = bounds->limb_bytes == 8 ? ((const uint64_t *)operands)[at]
                                                              : ((const uint32_t *)operands)[at];
                if (limb < allowed->low || limb > allowed->high) {
                    ctp_assertion_failed(where, "each limb is within its bounds");
                }
                room = (room >> allowed->shift) + (difference)allowed->digit - (difference)limb;
            }
            if (room < 0) {
                ctp_assertion_failed(where, "the value is within its bound");
            }
        }
    }
}
