/* The runner's operations for hashes and RSA encodings. Shorter results are followed by zeros. */
#include <ctperf/rsa.h>
#include <ctperf/rsa_encoding.h>

#include <stdlib.h>
#include <string.h>

#include "check.h"

enum { LONGEST = CTP_BIGNUM_MAX_BYTES };

static const ctp_hash *hash_number(uint8_t number) {
    static const ctp_hash *const hashes[] = {
        &ctp_hash_sha1,     &ctp_hash_sha224,     &ctp_hash_sha256,     &ctp_hash_sha384,
        &ctp_hash_sha512,   &ctp_hash_sha512_224, &ctp_hash_sha512_256, &ctp_hash_sha3_224,
        &ctp_hash_sha3_256, &ctp_hash_sha3_384,   &ctp_hash_sha3_512,
    };
    return hashes[number % (sizeof hashes / sizeof hashes[0])];
}

/* in: n, info. */
static void pbrsa_exponent(uint8_t *out, const bytes *in) {
    memset(out, 0, LONGEST / 2);
    ctp_pbrsa_exponent(out, in[0].data, in[0].length, in[1].data, in[1].length);
}

/* in: info, prepared message. */
static void pbrsa_digest(uint8_t *out, const bytes *in) {
    ctp_hash_context context;
    if (ctp_pbrsa_frame(&context, in[0].data, in[0].length)) {
        ctp_hash_update(&context, in[1].data, in[1].length);
        ctp_hash_final(&context, out);
    }
}

/* A scheme is the size of the modulus in two bytes, a hash's number, and MGF1's, or 255 for
 * PKCS#1 v1.5. */
typedef struct {
    size_t bits, bytes;
    int is_pss;
    ctp_pss pss;
    uint8_t digest[CTP_HASH_MAX_DIGEST_BYTES];
} scheme;

/* in: scheme, message, salt. */
static scheme read_scheme(const bytes *in) {
    const uint8_t *const field = in[0].data;
    scheme s = {.bits = (size_t)field[0] << 8 | field[1], .is_pss = field[3] != 255};
    if (s.bits > CTP_RSA_MAX_BITS)
        s.bits = 0;
    s.bytes = (s.bits + 7) / 8;
    s.pss = (ctp_pss){hash_number(field[2]), hash_number(field[3]), in[2].length};
    ctp_hash_digest(s.digest, s.pss.hash, in[1].data, in[1].length);
    return s;
}

static void rsa_encode(uint8_t *out, const bytes *in) {
    const scheme s = read_scheme(in);
    uint8_t *const encoded = allocate(s.bytes);
    if (s.is_pss)
        ctp_pss_encode(encoded, s.bits, &s.pss, s.digest, in[2].data);
    else
        ctp_pkcs1_encode(encoded, s.bits, s.pss.hash, s.digest);
    memset(out, 0, LONGEST);
    memcpy(out, encoded, s.bytes);
    free(encoded);
}

/* in: scheme, message, any salt of the right length, encoding. */
static void pss_verify(uint8_t *out, const bytes *in) {
    const scheme s = read_scheme(in);
    const uint8_t *const encoded = in[3].data;
    out[0] = 0;
    if (in[3].length == s.bytes) {
        const size_t found = ctp_pss_salt_length_vartime(encoded, s.bits, &s.pss);
        out[0] = ctp_pss_verify(encoded, s.bits, &s.pss, s.digest) && found == s.pss.salt_length;
    }
}

const operation rsa_encoding_operations[] = {
    {"pbrsa_exponent", pbrsa_exponent, LONGEST / 2, {ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"pbrsa_digest", pbrsa_digest, 48, {ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"rsa_encode", rsa_encode, LONGEST, {4, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"pss_verify", pss_verify, 1, {4, ANY_LENGTH, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {0},
};
