/* EMSA-PKCS1-v1_5 (RFC 8017, 9.2): 0, 1, at least eight bytes of ones, 0, and a DigestInfo. */
#include <ctperf/rsa_encoding.h>
#include <string.h>

enum { OCTET_STRING = 4, NOTHING = 5, IDENTIFIER = 6, SEQUENCE = 0x30, MIN_PADDING = 11 };

/* Start a DER field, whose length is below 128. */
static uint8_t *field(uint8_t *at, uint8_t tag, size_t length) {
    at[0] = tag;
    at[1] = (uint8_t)length;
    return at + 2;
}

int ctp_pkcs1_encode(uint8_t *encoded, size_t modulus_bits, const ctp_hash *hash,
                     const uint8_t *digest) {
    const size_t length = (modulus_bits + 7) >> 3;
    const size_t algorithm = 2 + (size_t)hash->oid_bytes + 2;
    const size_t content = 2 + algorithm + 2 + hash->digest_bytes;
    if (length < MIN_PADDING + 2 + content) {
        return 0;
    }
    uint8_t *at = encoded + length - content - 2;
    memset(encoded, 0xff, length);
    encoded[0] = 0;
    encoded[1] = 1;
    at[-1] = 0;
    at = field(at, SEQUENCE, content);
    at = field(at, SEQUENCE, algorithm);
    at = field(at, IDENTIFIER, hash->oid_bytes);
    memcpy(at, hash->oid, hash->oid_bytes);
    at = field(at + hash->oid_bytes, NOTHING, 0);
    at = field(at, OCTET_STRING, hash->digest_bytes);
    memcpy(at, digest, hash->digest_bytes);
    return 1;
}
