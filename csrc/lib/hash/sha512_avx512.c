/* SHA-512 with its message schedule in AVX-512, which can rotate: see sha512_x86.h. */
#include "hash/kernels.h"

#if CTP_X86_IMPLS
#define COMPRESS ctp_sha512_avx512
#define TARGET CTP_FOR_AVX512
#include "hash/sha512_x86.h"
#endif
