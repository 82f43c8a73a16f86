/* Salsa20, NH and XOR with AVX-512: vector_kernels.h on 64-byte vectors. */
#include "common/isa.h"

#if CTP_X86_IMPLS
#define VECTOR_BYTES 64
#define TARGET CTP_FOR_AVX512
#define KERNEL(name) name##_avx512
#define MULTIPLY_LOW(a, b) ((wide_vector)_mm512_mul_epu32((__m512i)(a), (__m512i)(b)))
#include "cipher/vector_kernels.h"
#endif
