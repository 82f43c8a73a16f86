/* SHA-512 with its message schedule in AVX2: see sha512_x86.h. */
#include "hash/kernels.h"

#if CTP_X86_IMPLS
#define COMPRESS ctp_sha512_avx2
#define TARGET CTP_FOR_AVX2
#include "hash/sha512_x86.h"
#endif
