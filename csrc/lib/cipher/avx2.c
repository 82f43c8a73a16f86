/* Salsa20, NH and XOR with AVX2: vector_kernels.h on 32-byte vectors. */
#include "common/isa.h"

#if CTP_X86_IMPLS
#define VECTOR_BYTES 32
#define TARGET CTP_FOR_AVX2
#define KERNEL(name) name##_avx2
#define MULTIPLY_LOW(a, b) ((wide_vector)_mm256_mul_epu32((__m256i)(a), (__m256i)(b)))
#include "cipher/vector_kernels.h"
#endif
