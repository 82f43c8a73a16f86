/* Almost-Montgomery multiplication (AMM) and constant-time table lookup with AVX-512 IFMA, which
 * multiplies eight pairs of 52-bit digits at once. kernels.h has the contracts. */
#include "common/dispatch.h"

#include <ctperf/bignum.h>

#if CTP_HAS_adx

#include "kernels.h"
#include "words.h"

#include <immintrin.h>

#define IFMA __attribute__((target("avx512f,avx512ifma")))
#define EACH_VECTOR _Pragma("GCC unroll 10") for (size_t v = 0; v < vectors; v++)

enum { MAX_VECTORS = IFMA_MAX_LANES / 8 };

/* Broadcasts the lowest digit of each integer to all of its lanes. `ways` integers, one or two, are
 * interleaved in the lanes. */
IFMA CTP_INLINE __m512i spread(__m128i digits, size_t ways) {
    return ways == 1 ? _mm512_broadcastq_epi64(digits) : _mm512_broadcast_i32x4(digits);
}

IFMA CTP_INLINE __m512i spread_from(const uint64_t *digits, size_t ways) {
    const __m128i *at = (const __m128i *)digits;
    return spread(ways == 1 ? _mm_loadl_epi64(at) : _mm_loadu_si128(at), ways);
}

/* One vector of an integer that has moved down by a digit, and of one that has moved up. */
IFMA CTP_INLINE __m512i move_down(__m512i above, __m512i x, size_t ways) {
    return ways == 1 ? _mm512_alignr_epi64(above, x, 1) : _mm512_alignr_epi64(above, x, 2);
}

IFMA CTP_INLINE __m512i move_up(__m512i x, __m512i below, size_t ways) {
    return ways == 1 ? _mm512_alignr_epi64(x, below, 7) : _mm512_alignr_epi64(x, below, 6);
}

/* Which lanes of one way receive a carry, given a bit for each lane that makes one and for each
 * that passes one on. An integer addition does the rippling, straight through the other way. */
CTP_INLINE ctp_uint128 ripple(ctp_uint128 makes, ctp_uint128 passes, ctp_uint128 own, size_t ways) {
    passes |= ~own;
    return ((((makes & own) << ways) + passes) ^ passes) & own;
}

/* Bring every lane down to 52 bits. After the first pass none carries more than 1. */
IFMA CTP_INLINE void store_digits(uint64_t *out, __m512i *sum, size_t vectors, size_t ways) {
    const __m512i full = _mm512_set1_epi64((1LL << IFMA_DIGIT_BITS) - 1);
    __m512i below = _mm512_setzero_si512();
    ctp_uint128 makes = 0, passes = 0;
    EACH_VECTOR {
        const __m512i excess = _mm512_srli_epi64(sum[v], IFMA_DIGIT_BITS);
        sum[v] = _mm512_add_epi64(_mm512_and_si512(sum[v], full), move_up(excess, below, ways));
        below = excess;
        makes |= (ctp_uint128)_mm512_cmpgt_epu64_mask(sum[v], full) << (8 * v);
        passes |= (ctp_uint128)_mm512_cmpeq_epu64_mask(sum[v], full) << (8 * v);
    }
    const ctp_uint128 all = ~(ctp_uint128)0;
    const ctp_uint128 even = (ctp_uint128)0x5555 << 64 | 0x5555555555555555;
    const ctp_uint128 carries =
        ways == 1 ? ripple(makes, passes, all, 1)
                  : ripple(makes, passes, even, 2) | ripple(makes, passes, even << 1, 2);
    EACH_VECTOR {
        /* Modulo 2^52, subtracting a full digit adds 1. */
        const __m512i x =
            _mm512_mask_sub_epi64(sum[v], (__mmask8)(carries >> (8 * v)), sum[v], full);
        _mm512_storeu_si512(out + 8 * v, _mm512_and_si512(x, full));
    }
}

/* Each round adds a times one digit of b, then the multiple y of m that clears the lowest digit,
 * and drops that digit. A lane gathers at most 4 * 80 halves of products, so stays below 2^61.
 * What the next y does not wait for is summed apart, which keeps the dependent chain short. */
IFMA CTP_INLINE void multiply(uint64_t *out, const uint64_t *a_digits, const uint64_t *b_digits,
                              const ctp_ifma_moduli *moduli, size_t vectors, size_t ways) {
    const __m512i zero = _mm512_setzero_si512();
    const __m512i factor = spread_from(moduli->factor, ways);
    const __mmask8 lowest = ways == 1 ? 1 : 3;
    __m512i a[MAX_VECTORS], m[MAX_VECTORS], sum[MAX_VECTORS + 1];
    __m512i b = spread_from(b_digits, ways);
    EACH_VECTOR {
        a[v] = _mm512_loadu_si512(a_digits + 8 * v);
        m[v] = _mm512_loadu_si512(moduli->m + 8 * v);
        sum[v] = _mm512_madd52lo_epu64(zero, a[v], b);
    }
    sum[vectors] = zero;
    for (size_t i = 1; i <= moduli->digits; i++) {
        const __m512i next = i < moduli->digits ? spread_from(b_digits + i * ways, ways) : zero;
        const __m512i y =
            spread(_mm512_castsi512_si128(_mm512_madd52lo_epu64(zero, sum[0], factor)), ways);
        EACH_VECTOR {
            sum[v] = _mm512_madd52lo_epu64(sum[v], m[v], y);
        }
        const __m512i carry = _mm512_maskz_srli_epi64(lowest, sum[0], IFMA_DIGIT_BITS);
        EACH_VECTOR {
            __m512i rest = _mm512_madd52hi_epu64(zero, a[v], b);
            rest = _mm512_madd52lo_epu64(rest, a[v], next);
            rest = _mm512_madd52hi_epu64(rest, m[v], y);
            rest = v == 0 ? _mm512_add_epi64(rest, carry) : rest;
            sum[v] = _mm512_add_epi64(move_down(sum[v + 1], sum[v], ways), rest);
        }
        b = next;
    }
    store_digits(out, sum, vectors, ways);
}

IFMA CTP_INLINE void multiply_in(size_t vectors, uint64_t *out, const uint64_t *a,
                                 const uint64_t *b, const ctp_ifma_moduli *moduli) {
    if (moduli->ways == 1) {
        multiply(out, a, b, moduli, vectors, 1);
    } else {
        multiply(out, a, b, moduli, vectors, 2);
    }
}

IFMA void ctp_ifma_multiply(uint64_t *out, const uint64_t *a, const uint64_t *b,
                            const ctp_ifma_moduli *moduli) {
    if (moduli->lanes == 40) {
        multiply_in(5, out, a, b, moduli);
    } else if (moduli->lanes == 64) {
        multiply_in(8, out, a, b, moduli);
    } else {
        multiply_in(10, out, a, b, moduli);
    }
}

IFMA CTP_INLINE void scan(uint64_t *out, const uint64_t *table, size_t vectors, size_t rows,
                          __m512i countdown) {
    const __m512i zero = _mm512_setzero_si512();
    __m512i found[MAX_VECTORS];
    EACH_VECTOR {
        found[v] = zero;
    }
    for (size_t i = 0; i < rows; i++, table += 8 * vectors) {
        const __mmask8 here = _mm512_cmpeq_epu64_mask(countdown, zero);
        countdown = _mm512_sub_epi64(countdown, _mm512_set1_epi64(1));
        EACH_VECTOR {
            __m512i part = _mm512_loadu_si512(table + 8 * v);
            __asm__("" : "+v"(part)); /* or the load itself would be masked */
            found[v] = _mm512_mask_mov_epi64(found[v], here, part);
        }
    }
    EACH_VECTOR {
        _mm512_storeu_si512(out + 8 * v, found[v]);
    }
}

IFMA void ctp_ifma_lookup(uint64_t *out, const uint64_t *table, size_t lanes, size_t rows,
                          const uint64_t index[2]) {
    const __m512i wanted = spread_from(index, 2);
    if (lanes == 40) {
        scan(out, table, 5, rows, wanted);
    } else if (lanes == 64) {
        scan(out, table, 8, rows, wanted);
    } else {
        scan(out, table, 10, rows, wanted);
    }
}

#endif
