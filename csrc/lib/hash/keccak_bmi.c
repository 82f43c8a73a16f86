/* The portable Keccak, compiled again so that the compiler may use ANDN and RORX. */
#include "hash/kernels.h"

#if CTP_X86_IMPLS
#define KECCAK ctp_keccak_bmi
#define TARGET __attribute__((target("bmi,bmi2")))
#include "hash/keccak_words.h"
#endif
