/* A vector of 32-bit words, with the compiler's own operators. The includer defines VECTOR_BYTES,
 * and gives its functions' attributes in TARGET. */
#include "cipher/kernels.h"

#if CTP_X86_IMPLS
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t wide_vector __attribute__((vector_size(VECTOR_BYTES)));

/* Macros of the lane numbers: the first half of them, and the second. */
#if VECTOR_BYTES == 16
#define LOW_LANES(X) X(0), X(1)
#define HIGH_LANES(X) X(2), X(3)
#elif VECTOR_BYTES == 32
#define LOW_LANES(X) X(0), X(1), X(2), X(3)
#define HIGH_LANES(X) X(4), X(5), X(6), X(7)
#else
#define LOW_LANES(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#define HIGH_LANES(X) X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
#endif
#define EACH_LANE(X) LOW_LANES(X), HIGH_LANES(X)

enum { LANES = VECTOR_BYTES / 4, QUADS = VECTOR_BYTES / 16 };

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vector){__VA_ARGS__})
#endif

#if CTP_X86_IMPLS
typedef vector __attribute__((aligned(1), may_alias)) unaligned_vector;

CTP_INLINE TARGET vector load(const void *in) {
    return *(const unaligned_vector *)in;
}

CTP_INLINE TARGET void store(void *out, vector x) {
    *(unaligned_vector *)out = x;
}
#else
CTP_INLINE TARGET vector load(const void *in) {
    return (vector)vld1q_u8(in);
}

CTP_INLINE TARGET void store(void *out, vector x) {
    vst1q_u8(out, (uint8x16_t)x);
}
#endif

/* The same 16 bytes in each quad of lanes. */
CTP_INLINE TARGET vector load_repeated(const void *in) {
#if VECTOR_BYTES == 16
    return load(in);
#elif VECTOR_BYTES == 32
    return (vector)_mm256_broadcastsi128_si256(_mm_loadu_si128(in));
#else
    return (vector)_mm512_broadcast_i32x4(_mm_loadu_si128(in));
#endif
}
