/* <ctperf/bignum.h> and <ctperf/rsa.h>, on integers of any length. Results are padded in front to
 * 512 bytes, and come through buffers of their exact size, where a sanitizer sees any overrun. */
#include <ctperf/rsa.h>

#include <stdlib.h>
#include <string.h>

#include "check.h"

enum { PADDED = CTP_BIGNUM_MAX_BYTES };

#define SIZED(string) (string).data, (string).length

static ctp_bignum_scratch scratch;
static const uint8_t SEED[32] = {1};

/* Frees the result, and leaves zeros if the function failed. */
static void deliver(uint8_t out[PADDED], uint8_t *result, size_t length, int succeeded) {
    memset(out, 0, PADDED);
    if (succeeded)
        memcpy(out + PADDED - length, result, length);
    free(result);
}

/* In: m, a, b, all of one length. Out: ab, a^b, 1/a. */
static void bignum_arithmetic(uint8_t *out, const bytes *in) {
    const size_t length = in[0].length;
    uint8_t *x = allocate(length), *y = allocate(length), *z = allocate(length);
    deliver(out, x, length, ctp_bignum_multiply(x, in[1].data, in[2].data, SIZED(in[0])));
    deliver(out += PADDED, y, length,
            ctp_bignum_power(y, in[1].data, SIZED(in[2]), SIZED(in[0]), &scratch));
    deliver(out + PADDED, z, length, ctp_bignum_invert(z, in[1].data, SIZED(in[0])));
}

/* In: p, q, e, the message. Out: its signature, by way of both kinds of blinding. */
static void rsa_issue(uint8_t *out, const bytes *in) {
    ctp_rsa_key key;
    ctp_rsa_exponents exponents;
    const size_t length = in[3].length;
    const uint8_t *message = in[3].data, *r = message;
    uint8_t *x = allocate(length), *y = allocate(length);
    const int failed = ctp_rsa_key_from_primes(&key, SIZED(in[0]), SIZED(in[1])) ||
                       ctp_rsa_derive(&exponents, &key, SIZED(in[2])) ||
                       ctp_rsa_blind(x, y, message, r, &key.public_key, SIZED(in[2]), &scratch) ||
                       ctp_rsa_private(x, x, &key, &exponents, SIZED(in[2]), SEED, &scratch) ||
                       ctp_rsa_unblind(x, x, y, &key.public_key) ||
                       ctp_rsa_public_vartime(y, x, &key.public_key, SIZED(in[2]), &scratch);
    deliver(out, x, length, !failed && memcmp(y, message, length) == 0);
    free(y);
}

/* In: n. Out: the status of loading it. */
static void rsa_modulus(uint8_t *out, const bytes *in) {
    ctp_rsa_public_key key;
    out[0] = (uint8_t)ctp_rsa_public_key_from_bytes(&key, SIZED(in[0]));
}

/* In: n, e, d. Out: the larger prime. */
static void rsa_recover(uint8_t *out, const bytes *in) {
    ctp_rsa_public_key n;
    ctp_rsa_key key;
    ctp_rsa_exponents exponents;
    if (!ctp_rsa_public_key_from_bytes(&n, SIZED(in[0])) &&
        !ctp_rsa_key_from_exponents(&key, &n, SIZED(in[1]), SIZED(in[2]), SEED, &scratch) &&
        !ctp_rsa_derive(&exponents, &key, SIZED(in[1])) &&
        !ctp_rsa_check_exponent(&key, &exponents, SIZED(in[2])))
        memcpy(out, key.p, PADDED);
}

/* In: a size in bits, as one byte. Out: 1 if the safe prime that a search finds passes the test. */
static void rsa_safe_prime(uint8_t *out, const bytes *in) {
    const size_t bits = in[0].data[0], length = (bits + 7) / 8;
    uint8_t *p = allocate(length), seed[32] = {0}, e = 3;
    for (unsigned step = 1;
         ctp_rsa_search_prime(p, bits, 1, &e, 1, seed, &scratch) == CTP_RSA_TRY_AGAIN; step++)
        memcpy(seed, &step, sizeof step);
    out[0] = ctp_rsa_test_prime(p, length, 1, 4, SEED, &scratch) == CTP_RSA_OK;
    free(p);
}

const operation bignum_operations[] = {
    {"bignum_arithmetic", bignum_arithmetic, 1536, {ANY_LENGTH, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"rsa_issue", rsa_issue, PADDED, {ANY_LENGTH, ANY_LENGTH, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"rsa_modulus", rsa_modulus, 1, {ANY_LENGTH}, ONCE},
    {"rsa_recover", rsa_recover, PADDED, {ANY_LENGTH, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"rsa_safe_prime", rsa_safe_prime, 1, {1}, ONCE},
    {0},
};
