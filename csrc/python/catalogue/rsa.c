/* RSA at 2048 bits. A status is public and may end an operation early, so each entry turns its
 * secret into inputs that get equally far. Signing goes through every step with any key at all,
 * and fails only its last check. Every output starts with the status. */
#include "entry.h"

#include <ctperf/backend.h>
#include <ctperf/rsa.h>
#include <ctperf/rsa_encoding.h>

#include <string.h>

enum { BYTES = 256, HALF = 128, MESSAGE = 64, INFO = 16, SALT = 48, SEED = 32 };
enum { PADDING = CTP_BIGNUM_MAX_BYTES - HALF };

static const uint8_t E[] = {1, 0, 1};
static const ctp_pss PSS = {&ctp_hash_sha384, &ctp_hash_sha384, SALT};

typedef struct {
    uint8_t n[BYTES], info[INFO], message[MESSAGE], signature[BYTES];
} context;

typedef struct {
    uint8_t p[HALF], q[HALF], q_inverse[HALF], dp[HALF], dq[HALF], in[BYTES], seed[SEED];
} signing;

static void set_public_key(ctp_rsa_public_key *key, const uint8_t n[BYTES]) {
    *key = (ctp_rsa_public_key){.bits = 2048, .bytes = BYTES};
    memcpy(key->n, n, BYTES);
}

static void like_a_prime(uint8_t out[HALF], const uint8_t in[HALF]) {
    memcpy(out, in, HALF);
    out[0] |= 0xc0;
    out[HALF - 1] |= 1;
}

static void below_n(uint8_t out[BYTES], const uint8_t in[BYTES]) {
    memcpy(out, in, BYTES);
    out[0] &= 0x7f;
}

/* One of two public strings, chosen by a secret bit, and marked as secret in every bit. */
static void pick(uint8_t *out, const uint8_t *both, size_t length, uint8_t secret) {
    volatile uint8_t same = secret, mask = (uint8_t)-(secret & 1);
    for (size_t i = 0; i < length; i++) {
        out[i] = both[i] ^ (mask & (both[i] ^ both[length + i])) ^ secret ^ same;
    }
}

static void set_key(ctp_rsa_key *key, const signing *s, const context *c) {
    *key = (ctp_rsa_key){.p_bits = 1024, .q_bits = 1024};
    set_public_key(&key->public_key, c->n);
    like_a_prime(key->p + PADDING, s->p);
    like_a_prime(key->q + PADDING, s->q);
    memcpy(key->q_inverse + PADDING, s->q_inverse, HALF);
}

static void sign(uint8_t *out, const signing *s, const context *c, int blinded) {
    ctp_rsa_key key;
    ctp_rsa_exponents exponents = {{0}, {0}};
    ctp_bignum_scratch scratch;
    set_key(&key, s, c);
    memcpy(exponents.dp + PADDING, s->dp, HALF);
    memcpy(exponents.dq + PADDING, s->dq, HALF);
    below_n(out + 1, s->in);
    out[0] = (uint8_t)ctp_rsa_private(out + 1, out + 1, &key, &exponents, E, sizeof E,
                                      blinded ? s->seed : NULL, &scratch);
}

static void derive_and_sign(uint8_t *out, const signing *s, const context *c, int blinded) {
    ctp_rsa_key key;
    ctp_rsa_exponents exponents;
    ctp_bignum_scratch scratch;
    uint8_t e[HALF], afresh[HALF];
    set_key(&key, s, c);
    below_n(out + 1, s->in);
    ctp_pbrsa_exponent(e, c->n, BYTES, c->info, INFO);
    ctp_pbrsa_exponent(afresh, c->n, BYTES, c->info, INFO);
    out[0] = (uint8_t)ctp_rsa_derive(&exponents, &key, e, HALF);
    if (out[0] == CTP_RSA_OK) {
        out[0] = (uint8_t)ctp_rsa_private(out + 1, out + 1, &key, &exponents, afresh, HALF,
                                          blinded ? s->seed : NULL, &scratch);
    }
}

static void hash_framed(uint8_t digest[48], const uint8_t *message, const context *c) {
    ctp_hash_context hash;
    ctp_pbrsa_frame(&hash, c->info, INFO);
    ctp_hash_update(&hash, message, MESSAGE);
    ctp_hash_final(&hash, digest);
}

ENTRY(rsa2048_private) {
    sign(out, (const signing *)secret, (const context *)public_input, 0);
}

ENTRY(rsa2048_private_no_ifma) {
    const int before = ctp_backend_allow_ifma(0);
    sign(out, (const signing *)secret, (const context *)public_input, 0);
    ctp_backend_allow_ifma(before);
}

ENTRY(rfc9474_blind_sign) {
    sign(out, (const signing *)secret, (const context *)public_input, 1);
}

ENTRY(pbrsa_blind_sign) {
    derive_and_sign(out, (const signing *)secret, (const context *)public_input, 1);
}

ENTRY(pbrsa_blind_sign_no_base_blinding) {
    derive_and_sign(out, (const signing *)secret, (const context *)public_input, 0);
}

/* secret: message, salt, r. out: the blinded message, 1/r. */
ENTRY(pbrsa_blind) {
    const context *c = (const context *)public_input;
    ctp_rsa_public_key key;
    ctp_bignum_scratch scratch;
    uint8_t e[HALF], digest[48], encoded[BYTES], r[BYTES];
    set_public_key(&key, c->n);
    below_n(r, secret + MESSAGE + SALT);
    r[BYTES - 1] |= 1;
    ctp_pbrsa_exponent(e, c->n, BYTES, c->info, INFO);
    hash_framed(digest, secret, c);
    ctp_pss_encode(encoded, key.bits, &PSS, digest, secret + MESSAGE);
    out[0] = (uint8_t)ctp_rsa_blind(out + 1, out + 1 + BYTES, encoded, r, &key, e, HALF, &scratch);
}

/* out: 1 if the signature is valid. */
ENTRY(pbrsa_verify) {
    const context *c = (const context *)public_input;
    ctp_rsa_public_key key;
    ctp_bignum_scratch scratch;
    uint8_t e[HALF], digest[48], encoded[BYTES];
    set_public_key(&key, c->n);
    ctp_pbrsa_exponent(e, c->n, BYTES, c->info, INFO);
    hash_framed(digest, c->message, c);
    out[0] = ctp_rsa_public_vartime(encoded, c->signature, &key, e, HALF, &scratch) == CTP_RSA_OK &&
             ctp_pss_verify(encoded, key.bits, &PSS, digest);
}

/* secret: the blind signature, 1/r. out: the signature to the power 65537. */
ENTRY(rsa_unblind) {
    ctp_rsa_public_key key;
    ctp_bignum_scratch scratch;
    uint8_t signature[BYTES], inverse[BYTES];
    below_n(signature, secret);
    below_n(inverse, secret + BYTES);
    set_public_key(&key, public_input);
    out[0] = (uint8_t)ctp_rsa_unblind(signature, signature, inverse, &key);
    out[0] |= (uint8_t)ctp_rsa_public_vartime(out + 1, signature, &key, E, sizeof E, &scratch);
}

/* secret: p, d. public_input: a long prime e. out: whether d fits, 1/q, dp. */
ENTRY(rsa_key_from_primes) {
    ctp_rsa_key key;
    ctp_rsa_exponents exponents;
    uint8_t p[HALF], q[HALF];
    like_a_prime(p, secret);
    like_a_prime(q, secret);
    q[1] ^= 2; /* odd numbers that differ by a power of two are coprime */
    out[0] = (uint8_t)ctp_rsa_key_from_primes(&key, p, HALF, q, HALF);
    out[0] |= (uint8_t)ctp_rsa_derive(&exponents, &key, public_input, HALF);
    out[1] = (uint8_t)ctp_rsa_check_exponent(&key, &exponents, secret + HALF, HALF);
    memcpy(out + 2, key.q_inverse + PADDING, HALF);
    memcpy(out + 2 + HALF, exponents.dp + PADDING, HALF);
}

/* secret: how many times to add the group's order to d. public_input: n, d, that order, and a seed
 * whose first base splits n. out: p. */
ENTRY(rsa_key_from_exponents) {
    const uint8_t *least = public_input + BYTES, *order = least + BYTES, *seed = order + BYTES;
    ctp_rsa_public_key public_key;
    ctp_rsa_key key;
    ctp_bignum_scratch scratch;
    uint8_t d[2 + BYTES];
    const uint32_t times = (uint32_t)secret[0] << 8 | secret[1];
    uint32_t sum = 0;
    for (size_t i = 1; i <= sizeof d; i++, sum >>= 8) {
        sum += i <= BYTES ? least[BYTES - i] + times * order[BYTES - i] : 0;
        d[sizeof d - i] = (uint8_t)sum;
    }
    set_public_key(&public_key, public_input);
    out[0] = (uint8_t)ctp_rsa_key_from_exponents(&key, &public_key, E, sizeof E, d, sizeof d, seed,
                                                 &scratch);
    memcpy(out + 1, key.p + PADDING, HALF);
}

/* secret: a choice, the seed. public_input: two safe primes. */
ENTRY(rsa_test_prime) {
    ctp_bignum_scratch scratch;
    uint8_t p[32];
    pick(p, public_input, sizeof p, secret[0]);
    out[0] = (uint8_t)ctp_rsa_test_prime(p, sizeof p, 1, 1, secret + 1, &scratch);
}

/* secret: a choice. public_input: two seeds whose first candidates are safe primes; the time
 * spent on others is public. out: the prime. */
ENTRY(rsa_search_prime) {
    ctp_bignum_scratch scratch;
    uint8_t seed[SEED];
    pick(seed, public_input, SEED, secret[0]);
    out[0] = (uint8_t)ctp_rsa_search_prime(out + 1, 256, 1, E, sizeof E, seed, &scratch);
}
