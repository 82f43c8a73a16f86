/* Salsa20, NH and XOR with NEON: vector_kernels.h on 16-byte vectors. */
#include "common/isa.h"

#if CTP_NEON_IMPLS
#define VECTOR_BYTES 16
#define TARGET CTP_FOR_NEON
#define KERNEL(name) name##_neon
#include "cipher/vector_kernels.h"
#endif
