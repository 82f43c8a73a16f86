/* Declares the implementations of AES, Salsa20, NH and XOR. common/isa.h says which exist in this
 * build. */
#ifndef CTPERF_CIPHER_KERNELS_H
#define CTPERF_CIPHER_KERNELS_H

#include "common/isa.h"

#include <ctperf/aes.h>

typedef enum { AES_ENCRYPT, AES_DECRYPT, AES_COUNT } aes_mode;

typedef struct {
    uint32_t (*substitute)(uint32_t bytes);
    /* Only AES_COUNT reads the counter, whose last four bytes must not wrap within the call. */
    void (*run)(aes_mode mode, uint8_t *out, const uint8_t *in, size_t count,
                const ctp_aes_key *key, const uint8_t *counter);
} aes_impl;

extern const aes_impl ctp_aes_bitsliced, ctp_aes_ni, ctp_aes_vaes, ctp_aes_aarch64;

/* XOR `count` blocks of key stream into the data. Word 8 counts, and must not wrap. */
typedef void salsa20_kernel(uint8_t *out, const uint8_t *in, size_t count,
                            const uint32_t input[16]);
salsa20_kernel ctp_salsa20_avx2, ctp_salsa20_avx512, ctp_salsa20_neon;

/* Add NH of whole groups of 32 bytes to each stream's sum. It may change all four sums. */
typedef void nh_kernel(uint64_t sums[4], size_t streams, const uint32_t *key, const uint8_t *data,
                       size_t length);
nh_kernel ctp_nh_avx2, ctp_nh_avx512, ctp_nh_neon;

/* The length is a multiple of XOR_STRIDE. */
enum { XOR_STRIDE = 128 };
typedef void xor_kernel(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t length);
xor_kernel ctp_xor_avx2, ctp_xor_avx512, ctp_xor_neon;

/* The widest of name_avx512, name_avx2 and name_neon that can run, or else the portable one. */
#if CTP_X86_IMPLS
#define WIDEST(name, portable)                                                                     \
    (ctp_cpu_has(CTP_CPU_AVX512 | CTP_CPU_BMI) ? name##_avx512                                     \
     : ctp_cpu_has(CTP_CPU_AVX2 | CTP_CPU_BMI) ? name##_avx2                                       \
                                               : (portable))
#elif CTP_NEON_IMPLS
#define WIDEST(name, portable) (ctp_cpu_has(CTP_CPU_NEON) ? name##_neon : (portable))
#else
#define WIDEST(name, portable) (portable)
#endif

#endif
