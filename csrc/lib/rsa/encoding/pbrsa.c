/* Binds public metadata into a partially blind RSA signature: derives the public exponent from it,
 * and puts it in front of the message. */
#include "common/endian.h"

#include <ctperf/hmac.h>
#include <ctperf/rsa_encoding.h>

#define TEXT(literal) (const uint8_t *)(literal), sizeof(literal) - 1

int ctp_pbrsa_exponent(uint8_t *exponent, const uint8_t *n, size_t n_length, const uint8_t *info,
                       size_t info_length) {
    if (n_length < 2 || n_length > 512 || (n_length & (n_length - 1)) != 0) {
        return 0;
    }
    uint8_t extracted[48];
    ctp_hmac_context context;
    ctp_hmac_init(&context, &ctp_hash_sha384, n, n_length);
    ctp_hmac_update(&context, TEXT("key"));
    ctp_hmac_update(&context, info, info_length);
    ctp_hmac_update(&context, TEXT("\0"));
    ctp_hmac_final(&context, extracted);

    /* The draft expands 16 bytes more and drops them, which changes none of these. */
    const size_t length = n_length >> 1;
    ctp_hkdf_expand(exponent, length, &ctp_hash_sha384, extracted, sizeof extracted, TEXT("PBRSA"));
    /* Odd, and below the primes (p - 1) / 2 and (q - 1) / 2: so it has an inverse. */
    exponent[0] &= 0x3f;
    exponent[length - 1] |= 1;
    return 1;
}

int ctp_pbrsa_frame(ctp_hash_context *context, const uint8_t *info, size_t info_length) {
    if (info_length != (uint32_t)info_length) {
        return 0;
    }
    uint8_t length[4];
    store_be32(length, (uint32_t)info_length);
    ctp_hash_init(context, &ctp_hash_sha384);
    ctp_hash_update(context, TEXT("msg"));
    ctp_hash_update(context, length, sizeof length);
    ctp_hash_update(context, info, info_length);
    return 1;
}
