/* AES with VAES, two blocks to a vector. */
#include "common/isa.h"

#if CTP_X86_IMPLS
#define VECTOR_BYTES 32
#define TARGET CTP_FOR_VAES
#include "cipher/vector.h"

typedef __m256i native;
#define WITH(name) _mm256_##name##_epi128
#define SHUFFLE_BYTES _mm256_shuffle_epi8
#define AES_IMPL ctp_aes_vaes
#define NARROWER ctp_aes_ni
#include "cipher/aes_x86.h"
#endif
