#include "hash/kernels.h"

#if CTP_X86_PATHS
#define COMPRESS ctp_sha512_avx2
#define PATH CTP_FOR_AVX2
#include "hash/sha512_x86.h"
#endif
