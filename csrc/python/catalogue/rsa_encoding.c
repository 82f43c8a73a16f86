/* Catalogue entries for RSA's message encodings. entry.h explains what an entry is. */
#include "entry.h"

#include <ctperf/rsa_encoding.h>

enum { BITS = 2048, BYTES = 256, DIGEST = 48, MESSAGE = 64, INFO = 8 };

static const ctp_pss PSS = {&ctp_hash_sha384, &ctp_hash_sha384, DIGEST};

/* secret: the message, and the salt. public: the metadata. */
ENTRY(pss_encode) {
    uint8_t digest[DIGEST];
    ctp_hash_context context;
    ctp_pbrsa_frame(&context, public_input, INFO);
    ctp_hash_update(&context, secret, MESSAGE);
    ctp_hash_final(&context, digest);
    ctp_pss_encode(out, BITS, &PSS, digest, secret + MESSAGE);
}

/* secret: the encoding, and the digest. */
ENTRY(pss_verify) {
    out[0] = (uint8_t)ctp_pss_verify(secret, BITS, &PSS, secret + BYTES);
}

ENTRY(pss_salt_length) {
    out[0] = (uint8_t)ctp_pss_salt_length_vartime(public_input, BITS, &PSS);
}

ENTRY(pkcs1_encode) {
    ctp_pkcs1_encode(out, BITS, &ctp_hash_sha384, secret);
}

/* secret: the metadata, though the protocol makes it public. public: the modulus. */
ENTRY(pbrsa_exponent) {
    ctp_pbrsa_exponent(out, public_input, BYTES, secret, INFO);
}
