/* Loads and stores of 32-bit and 64-bit words, in either byte order and at any alignment. */
#ifndef CTPERF_ENDIAN_H
#define CTPERF_ENDIAN_H

#include "common/isa.h"

#include <stdint.h>

#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define CTP_DEFINE_ORDERS(bits)                                                                    \
    typedef uint##bits##_t __attribute__((aligned(1), may_alias)) unaligned##bits;                 \
    CTP_INLINE uint##bits##_t load_le##bits(const uint8_t *in) {                                   \
        return *(const unaligned##bits *)in;                                                       \
    }                                                                                              \
    CTP_INLINE void store_le##bits(uint8_t *out, uint##bits##_t x) {                               \
        *(unaligned##bits *)out = x;                                                               \
    }
#else
#define CTP_DEFINE_ORDERS(bits)                                                                    \
    CTP_INLINE uint##bits##_t load_le##bits(const uint8_t *in) {                                   \
        uint##bits##_t x = 0;                                                                      \
        for (int shift = 0; shift < (bits); shift += 8) {                                          \
            x |= (uint##bits##_t) * in++ << shift;                                                 \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    CTP_INLINE void store_le##bits(uint8_t *out, uint##bits##_t x) {                               \
        for (int shift = 0; shift < (bits); shift += 8) {                                          \
            *out++ = (uint8_t)(x >> shift);                                                        \
        }                                                                                          \
    }
#endif

CTP_DEFINE_ORDERS(32)
CTP_DEFINE_ORDERS(64)

/* Where the CPU has no such instruction, the built-in would call the compiler's library. */
CTP_INLINE uint32_t swap_bytes32(uint32_t x) {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__) || __ARM_ARCH >= 6)
    return __builtin_bswap32(x);
#else
    x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
    return x << 16 | x >> 16;
#endif
}

CTP_INLINE uint64_t swap_bytes64(uint64_t x) {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))
    return __builtin_bswap64(x);
#else
    return (uint64_t)swap_bytes32((uint32_t)x) << 32 | swap_bytes32((uint32_t)(x >> 32));
#endif
}

CTP_INLINE uint32_t load_be32(const uint8_t *in) {
    return swap_bytes32(load_le32(in));
}

CTP_INLINE uint64_t load_be64(const uint8_t *in) {
    return swap_bytes64(load_le64(in));
}

CTP_INLINE void store_be32(uint8_t *out, uint32_t x) {
    store_le32(out, swap_bytes32(x));
}

CTP_INLINE void store_be64(uint8_t *out, uint64_t x) {
    store_le64(out, swap_bytes64(x));
}

#endif
