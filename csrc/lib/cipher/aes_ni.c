/* AES with AES-NI, one block to a vector. */
#include "common/isa.h"

#if CTP_X86_IMPLS
#define VECTOR_BYTES 16
#define TARGET CTP_FOR_AES
#include "cipher/vector.h"

typedef __m128i native;
#define WITH(name) _mm_##name##_si128
#define SHUFFLE_BYTES _mm_shuffle_epi8
#define AES_IMPL ctp_aes_ni
#include "cipher/aes_x86.h"
#endif
