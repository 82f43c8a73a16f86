/* RFC 9380's expanders and its 25519 suites. curves.c has the other suites. */
#include "check.h"

#include <ctperf/expand.h>
#include <ctperf/hash_to_25519.h>
#include <stdlib.h>

/* In: the hash's number, the message, the tag, the length in two bytes. Out: the SHA-256. */
static void expand_message(uint8_t *out, const bytes *in) {
    static const ctp_hash *const hashes[] = {
        &ctp_hash_shake128, &ctp_hash_shake256, &ctp_hash_sha256,
        &ctp_hash_sha384,   &ctp_hash_sha512,
    };
    const size_t number = in[0].data[0], length = (size_t)in[3].data[0] << 8 | in[3].data[1];
    uint8_t *const uniform = allocate(length);
    if ((number < 2 ? ctp_expand_message_xof : ctp_expand_message_xmd)(
            uniform, length, hashes[number], in[1].data, in[1].length, in[2].data, in[2].length))
        ctp_hash_digest(out, &ctp_hash_sha256, uniform, length);
    free(uniform);
}

/* In: the message, the tag, and one byte that is 1 for the uniform encoding. */
static void hash_to_25519(uint8_t *out, const bytes *in) {
    const int uniform = in[2].data[0];
    ctp_edwards25519_hash(out, in[0].data, in[0].length, in[1].data, in[1].length, uniform);
    ctp_curve25519_hash(out + 32, in[0].data, in[0].length, in[1].data, in[1].length, uniform);
}

const operation hash_to_curve_operations[] = {
    {"expand_message", expand_message, 32, {1, ANY_LENGTH, ANY_LENGTH, 2}, ONCE},
    {"hash_to_25519", hash_to_25519, 96, {ANY_LENGTH, ANY_LENGTH, 1}, ONCE},
    {0},
};
