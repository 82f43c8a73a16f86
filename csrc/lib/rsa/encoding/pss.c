/* EMSA-PSS (RFC 8017, 9.1). An encoding has one bit fewer than the modulus:
 *
 *     [0]  mask ^ (0 ... 0 1 salt)  seed  0xbc          seed = Hash(eight zeros, digest, salt)
 *
 * The first byte is there only if that bit was a byte's last. The mask is MGF1 of the seed.
 */
#include "common/endian.h"
#include "common/stack.h"

#include <ctperf/rsa_encoding.h>
#include <ctperf/wipe.h>
#include <string.h>

enum { MAX_BYTES = 512, TRAILER = 0xbc };

typedef struct {
    size_t data, seed, trailer; /* offsets */
    uint8_t top_bits;           /* those of the first byte of the data that may be set */
} layout;

/* Returns 0 if there is no room. */
static int lay_out(layout *at, size_t modulus_bits, const ctp_hash *hash, size_t salt_length) {
    const size_t length = (modulus_bits + 6) >> 3;
    if (length < hash->digest_bytes + 2 || length - hash->digest_bytes - 2 < salt_length) {
        return 0;
    }
    at->data = (modulus_bits & 7) == 1;
    at->trailer = at->data + length - 1;
    at->seed = at->trailer - hash->digest_bytes;
    at->top_bits = (uint8_t)(0xff >> (8 * length - (modulus_bits - 1)));
    return 1;
}

/* This is its own inverse, on the bits that may be set. */
static void apply_mask(uint8_t *encoded, const layout *at, const ctp_pss *pss) {
    const size_t size = pss->mask_hash->digest_bytes;
    uint8_t mask[CTP_HASH_MAX_DIGEST_BYTES];
    uint32_t counter = 0;
    for (size_t start = at->data; start < at->seed; start += size) {
        ctp_hash_context context;
        ctp_hash_init(&context, pss->mask_hash);
        ctp_hash_update(&context, encoded + at->seed, pss->hash->digest_bytes);
        store_be32(mask, counter++);
        ctp_hash_update(&context, mask, 4);
        ctp_hash_final(&context, mask);
        for (size_t i = 0; i < size && start + i < at->seed; i++) {
            encoded[start + i] ^= mask[i];
        }
    }
    encoded[at->data] &= at->top_bits;
    ctp_wipe(mask, sizeof mask);
}

int ctp_pss_encode(uint8_t *encoded, size_t modulus_bits, const ctp_pss *pss, const uint8_t *digest,
                   const uint8_t *salt) {
    static const uint8_t zeros[8] = {0};
    layout at;
    if (!lay_out(&at, modulus_bits, pss->hash, pss->salt_length)) {
        return 0;
    }
    const size_t salt_start = at.seed - pss->salt_length;
    memset(encoded, 0, salt_start - 1);
    encoded[salt_start - 1] = 1;
    if (pss->salt_length > 0) {
        memcpy(encoded + salt_start, salt, pss->salt_length);
    }
    ctp_hash_context context;
    ctp_hash_init(&context, pss->hash);
    ctp_hash_update(&context, zeros, sizeof zeros);
    ctp_hash_update(&context, digest, pss->hash->digest_bytes);
    ctp_hash_update(&context, encoded + salt_start, pss->salt_length);
    ctp_hash_final(&context, encoded + at.seed);
    encoded[at.trailer] = TRAILER;
    apply_mask(encoded, &at, pss);
    return 1;
}

/* Returns 0 if there is no room. */
static int unmask(uint8_t plain[MAX_BYTES], layout *at, const uint8_t *encoded, size_t modulus_bits,
                  const ctp_pss *pss, size_t salt_length) {
    if (modulus_bits > (size_t)8 * MAX_BYTES ||
        !lay_out(at, modulus_bits, pss->hash, salt_length)) {
        return 0;
    }
    memcpy(plain, encoded, at->trailer);
    apply_mask(plain, at, pss);
    return 1;
}

/* Take the salt from where it has to be, encode again and compare: no field goes unchecked. */
__attribute__((noinline)) static int reencodes(const uint8_t *encoded, size_t modulus_bits,
                                               const ctp_pss *pss, const uint8_t *digest) {
    uint8_t plain[MAX_BYTES], expected[MAX_BYTES];
    layout at;
    if (!unmask(plain, &at, encoded, modulus_bits, pss, pss->salt_length) ||
        !ctp_pss_encode(expected, modulus_bits, pss, digest, plain + at.seed - pss->salt_length)) {
        return 0;
    }
    /* Volatile, so that the optimiser can neither stop early nor branch on the result. */
    volatile uint32_t difference = 0;
    for (size_t i = 0; i <= at.trailer; i++) {
        difference |= encoded[i] ^ expected[i];
    }
    return (int)((difference - 1) >> 31);
}

int ctp_pss_verify(const uint8_t *encoded, size_t modulus_bits, const ctp_pss *pss,
                   const uint8_t *digest) {
    const int valid = reencodes(encoded, modulus_bits, pss, digest);
    ctp_wipe_stack();
    return valid;
}

size_t ctp_pss_salt_length_vartime(const uint8_t *encoded, size_t modulus_bits,
                                   const ctp_pss *pss) {
    uint8_t plain[MAX_BYTES];
    layout at;
    if (!unmask(plain, &at, encoded, modulus_bits, pss, 0)) {
        return 0;
    }
    size_t separator = at.data;
    while (separator + 1 < at.seed && plain[separator] == 0) {
        separator++;
    }
    return at.seed - separator - 1;
}
