#include "common/paths.h"

#if CTP_NEON_PATHS
#define VECTOR_BYTES 16
#define PATH CTP_FOR_NEON
#define KERNEL(name) name##_neon
#include "cipher/vector_kernels.h"
#endif
