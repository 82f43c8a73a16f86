/* SHA-3 and SHAKE: the sponge around Keccak. Its state is kept as little-endian bytes. */
#include "common/stack.h"

#define KECCAK ctp_keccak_portable
#define TARGET
#include "hash/keccak_words.h"

#include <string.h>

/* Bit 2^j - 1 of constant i is the constant term of x^(7i + j) mod x^8 + x^6 + x^5 + x^4 + 1. */
const uint64_t ctp_keccak_constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static size_t absorb(uint8_t state[200], const uint8_t *data, size_t length, size_t rate) {
    /* Volatile, so that no implementation is inlined into a frame that the wipe would not reach. */
    absorption *volatile impl = ctp_keccak_portable;
#if CTP_X86_IMPLS
    impl = ctp_cpu_has(CTP_CPU_AVX512) ? ctp_keccak_avx512
           : ctp_cpu_has(CTP_CPU_BMI)  ? ctp_keccak_bmi
                                       : impl;
#elif CTP_AARCH64_IMPLS
    impl = ctp_cpu_has(CTP_CPU_SHA3) ? ctp_keccak_aarch64 : impl;
#elif CTP_ARMV7_IMPLS
    impl = ctp_cpu_has(CTP_CPU_NEON) ? ctp_keccak_armv7 : impl;
#endif
    const size_t taken = impl(state, data, length, rate);
    ctp_wipe_kernel();
    return taken;
}

static void permute(ctp_hash_context *context) {
    absorb(context->sponge.state, context->sponge.state, 0, 0);
    context->sponge.position = 0;
}

static void update(ctp_hash_context *context, const uint8_t *data, size_t length) {
    const size_t rate = context->hash->block_bytes;
    while (length > 0) {
        const size_t position = context->sponge.position;
        size_t taken = 0;
        if (position == 0 && length >= rate) {
            taken = absorb(context->sponge.state, data, length, rate);
        } else {
            for (; taken < length && position + taken < rate; taken++) {
                context->sponge.state[position + taken] ^= data[taken];
            }
            context->sponge.position = (uint8_t)(position + taken);
            if (position + taken == rate) {
                permute(context);
            }
        }
        data += taken;
        length -= taken;
    }
}

/* The suffix holds the function's own bits, and then the first bit of the padding. */
static void squeeze(ctp_hash_context *context, uint8_t suffix, uint8_t *out, size_t length) {
    const size_t rate = context->hash->block_bytes;
    if (!context->sponge.squeezing) {
        context->sponge.state[context->sponge.position] ^= suffix;
        context->sponge.state[rate - 1] ^= 0x80;
        context->sponge.position = (uint8_t)rate;
        context->sponge.squeezing = 1;
    }
    while (length > 0) {
        if (context->sponge.position == rate) {
            permute(context);
        }
        const size_t position = context->sponge.position;
        const size_t taken = length < rate - position ? length : rate - position;
        memcpy(out, context->sponge.state + position, taken);
        context->sponge.position = (uint8_t)(position + taken);
        out += taken;
        length -= taken;
    }
}

void ctp_shake_squeeze(ctp_hash_context *context, uint8_t *out, size_t length) {
    squeeze(context, 0x1f, out, length);
}

static void finish_shake(ctp_hash_context *context, uint8_t *digest) {
    ctp_shake_squeeze(context, digest, context->hash->digest_bytes);
}

static void finish_sha3(ctp_hash_context *context, uint8_t *digest) {
    squeeze(context, 0x06, digest, context->hash->digest_bytes);
}

#define SPONGE(bytes, capacity, number, function)                                                  \
    {.digest_bytes = (bytes),                                                                      \
     .block_bytes = 200 - (capacity),                                                              \
     NIST_HASH(number),                                                                            \
     .update = update,                                                                             \
     .finish = (function)}

const ctp_hash ctp_hash_sha3_224 = SPONGE(28, 56, 7, finish_sha3);
const ctp_hash ctp_hash_sha3_256 = SPONGE(32, 64, 8, finish_sha3);
const ctp_hash ctp_hash_sha3_384 = SPONGE(48, 96, 9, finish_sha3);
const ctp_hash ctp_hash_sha3_512 = SPONGE(64, 128, 10, finish_sha3);
const ctp_hash ctp_hash_shake128 = SPONGE(32, 32, 11, finish_shake);
const ctp_hash ctp_hash_shake256 = SPONGE(64, 64, 12, finish_shake);
