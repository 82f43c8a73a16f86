/* Catalogue entries for the hashes, HMAC and HKDF. entry.h explains what an entry is. */
#include "entry.h"

#include <ctperf/hmac.h>

static const ctp_hash *const HASHES[] = {
    &ctp_hash_sha1,   &ctp_hash_sha224,     &ctp_hash_sha256,     &ctp_hash_sha384,
    &ctp_hash_sha512, &ctp_hash_sha512_224, &ctp_hash_sha512_256,
};

/* secret: 251 bytes, which leave no room for the length in a block of either size. */
ENTRY(hash_each) {
    for (size_t i = 0; i < sizeof HASHES / sizeof HASHES[0]; i++) {
        ctp_hash_context context;
        ctp_hash_init(&context, HASHES[i]);
        ctp_hash_update(&context, secret, 5);
        ctp_hash_update(&context, secret + 5, 246);
        ctp_hash_final(&context, out);
        out += HASHES[i]->digest_bytes;
    }
}

ENTRY(sha256) {
    ctp_hash_digest(out, &ctp_hash_sha256, secret, 64);
}

/* secret: a key that is longer than a block, and 28 bytes of data. */
ENTRY(hmac) {
    ctp_hmac_context context;
    ctp_hmac_init(&context, &ctp_hash_sha256, secret, 100);
    ctp_hmac_update(&context, secret + 100, 28);
    ctp_hmac_final(&context, out);
}

/* secret: the salt, the keying material and the info, 32 bytes each. */
ENTRY(hkdf) {
    ctp_hmac(out, &ctp_hash_sha384, secret, 32, secret + 32, 32);
    ctp_hkdf_expand(out, 100, &ctp_hash_sha384, out, 48, secret + 64, 32);
}

/* secret: 420 bytes, which end one block and then hold two whole ones. */
ENTRY(sha3_256_stream) {
    ctp_hash_context context;
    ctp_hash_init(&context, &ctp_hash_sha3_256);
    ctp_hash_update(&context, secret, 5);
    ctp_hash_update(&context, secret + 5, 415);
    ctp_hash_final(&context, out);
}

ENTRY(shake128) {
    ctp_hash_context context;
    ctp_hash_init(&context, &ctp_hash_shake128);
    ctp_hash_update(&context, secret, 32);
    ctp_shake_squeeze(&context, out, 5);
    ctp_shake_squeeze(&context, out + 5, 195);
}

ENTRY(sha256_16k) {
    ctp_hash_digest(out, &ctp_hash_sha256, public_input, 16384);
}

ENTRY(sha3_256_16k) {
    ctp_hash_digest(out, &ctp_hash_sha3_256, public_input, 16384);
}
