/* The steps of a word program that C has no operator for. None branches on its arguments. */
#ifndef CTPERF_WORDS_H
#define CTPERF_WORDS_H

#include <stdint.h>

#ifdef __GNUC__
#define CTP_INLINE static inline __attribute__((always_inline, unused))
#define CTP_OUT_OF_LINE static __attribute__((noinline, unused))
/* Hides a value from the optimiser, which could otherwise turn a mask back into a branch. */
#define CTP_BARRIER(type, value) __asm__("" : "+r"(value))
#else
#define CTP_INLINE static inline
#define CTP_OUT_OF_LINE static
#define CTP_BARRIER(type, value) ((value) = *(volatile type *)&(value))
#endif

/* mask: all ones if bit is 1, and zero if it is 0.
 * mulx: the low word of a * b; the high one goes to *high.
 * addc, subb: a + b + carry and a - b - borrow; the new carry or borrow goes to *out. */
#define CTP_DEFINE_WORD_STEPS(bits, word, wide)                                                    \
    CTP_INLINE word ctp_mask##bits(word bit) {                                                     \
        word mask = 0 - bit;                                                                       \
        CTP_BARRIER(word, mask);                                                                   \
        return mask;                                                                               \
    }                                                                                              \
    CTP_INLINE word ctp_mulx##bits(word(*high), word a, word b) {                                  \
        const wide product = (wide)a * b;                                                          \
        *high = (word)(product >> (bits));                                                         \
        return (word)product;                                                                      \
    }                                                                                              \
    CTP_INLINE word ctp_addc##bits(word(*out), word a, word b, word carry) {                       \
        const wide sum = (wide)a + b + carry;                                                      \
        *out = (word)(sum >> (bits));                                                              \
        return (word)sum;                                                                          \
    }                                                                                              \
    CTP_INLINE word ctp_subb##bits(word(*out), word a, word b, word borrow) {                      \
        const wide difference = (wide)a - b - borrow;                                              \
        *out = (word)(difference >> (2 * (bits) - 1));                                             \
        return (word)difference;                                                                   \
    }

CTP_DEFINE_WORD_STEPS(32, uint32_t, uint64_t)

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 ctp_uint128;
__extension__ typedef __int128 ctp_int128;
CTP_DEFINE_WORD_STEPS(64, uint64_t, ctp_uint128)

/* Compilers keep a chain in the carry flag only when it is written with these built-ins. */
#if defined(__x86_64__) && defined(__GNUC__)
#ifdef __clang__
#define CTP_SUBTRACT_WITH_BORROW __builtin_ia32_subborrow_u64
#else
#define CTP_SUBTRACT_WITH_BORROW __builtin_ia32_sbb_u64
#endif

CTP_INLINE uint64_t ctp_addc64_flag(uint64_t *out, uint64_t a, uint64_t b, uint64_t carry) {
    unsigned long long sum;
    *out = __builtin_ia32_addcarryx_u64((unsigned char)carry, a, b, &sum);
    return sum;
}

CTP_INLINE uint64_t ctp_subb64_flag(uint64_t *out, uint64_t a, uint64_t b, uint64_t borrow) {
    unsigned long long difference;
    *out = CTP_SUBTRACT_WITH_BORROW((unsigned char)borrow, a, b, &difference);
    return difference;
}

#define ctp_addc64 ctp_addc64_flag
#define ctp_subb64 ctp_subb64_flag
#endif
#endif

#endif
