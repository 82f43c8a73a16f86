/* AES's key schedule and modes, and the choice of an implementation for the rounds. */
#include "cipher/kernels.h"
#include "cipher/stream.h"
#include "common/endian.h"

static const aes_impl *impl(void) {
#if CTP_X86_IMPLS
    if (ctp_cpu_has(CTP_CPU_AES)) {
        return ctp_cpu_has(CTP_CPU_VAES | CTP_CPU_AVX2) ? &ctp_aes_vaes : &ctp_aes_ni;
    }
#elif CTP_AARCH64_IMPLS
    if (ctp_cpu_has(CTP_CPU_AES)) {
        return &ctp_aes_aarch64;
    }
#endif
    return &ctp_aes_bitsliced;
}

/* A column is a little-endian word, so its first byte is the lowest. */
CTP_OUT_OF_LINE void schedule(uint8_t *columns, size_t length, size_t total) {
    uint32_t (*const substitute)(uint32_t) = impl()->substitute;
    uint32_t column = load_le32(columns + length - 4);
    uint32_t constant = 1;
    for (size_t at = length, within = 0; at < total; at += 4) {
        if (within == 0) {
            column = substitute(column >> 8 | column << 24) ^ constant;
            constant = constant << 1 ^ (constant >> 7) * 0x11b;
        } else if (within == 16 && length == 32) {
            column = substitute(column);
        }
        column ^= load_le32(columns + at - length);
        store_le32(columns + at, column);
        within = within + 4 == length ? 0 : within + 4;
    }
}

int ctp_aes_expand(ctp_aes_key *key, const uint8_t *bytes, size_t length) {
    if (length != 16 && length != 24 && length != 32) {
        return 0;
    }
    const size_t rounds = (length >> 2) + 6;
    *key = (ctp_aes_key){.rounds = (uint8_t)rounds};
    memcpy(key->round_keys, bytes, length);
    schedule((uint8_t *)key->round_keys, length, 16 * (rounds + 1));
    ctp_wipe_frame();
    return 1;
}

static void run(aes_mode mode, uint8_t *out, const uint8_t *in, size_t count,
                const ctp_aes_key *key, const uint8_t *counter) {
    impl()->run(mode, out, in, count, key, counter);
    ctp_wipe_kernel();
}

void ctp_aes_encrypt(uint8_t *out, const ctp_aes_key *key, const uint8_t *in, size_t count) {
    run(AES_ENCRYPT, out, in, count, key, NULL);
}

void ctp_aes_decrypt(uint8_t *out, const ctp_aes_key *key, const uint8_t *in, size_t count) {
    run(AES_DECRYPT, out, in, count, key, NULL);
}

void ctp_aes_ctr_init(ctp_aes_ctr *context, const ctp_aes_key *key, const uint8_t counter[16]) {
    context->key = *key;
    memcpy(context->counter, counter, sizeof context->counter);
    context->spare_bytes = 0;
}

static size_t count_blocks(void *opaque, uint8_t *out, const uint8_t *in, size_t count) {
    ctp_aes_ctr *const context = opaque;
    count = before_wrap(load_be32(context->counter + 12), count);
    run(AES_COUNT, out, in, count, &context->key, context->counter);
    const uint64_t low = load_be64(context->counter + 8) + count;
    store_be64(context->counter + 8, low);
    store_be64(context->counter, load_be64(context->counter) + (low == 0));
    return count;
}

void ctp_aes_ctr_update(ctp_aes_ctr *context, uint8_t *out, const uint8_t *in, size_t length) {
    apply_stream((stream){context, count_blocks, 4, context->spare, &context->spare_bytes}, out, in,
                 length);
}
