#include "hash/kernels.h"

#if CTP_X86_IMPLS
#define COMPRESS ctp_sha512_avx512
#define TARGET CTP_FOR_AVX512
#include "hash/sha512_x86.h"
#endif
