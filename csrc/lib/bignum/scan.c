/* Constant-time table lookup with AVX2, for exponentiation with the MULX kernels. */
#include "common/dispatch.h"

#if CTP_HAS_adx

#include "words.h"

#define FE_WORD_BITS 64
#include "common/lookup.h"
#include "kernels.h"

int ctp_mulx_lookup(uint64_t *out, const uint64_t *table, size_t count, size_t rows,
                    uint64_t index) {
    switch (count) {
    case 16:
        lookup(out, table, sizeof(uint64_t[16]), rows, index);
        return 1;
    case 24:
        lookup(out, table, sizeof(uint64_t[24]), rows, index);
        return 1;
    case 32:
        lookup(out, table, sizeof(uint64_t[32]), rows, index);
        return 1;
    default:
        return 0;
    }
}

#endif
