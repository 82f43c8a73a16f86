/* Builds and validates RSA keys, and derives their CRT exponents.
 *
 * A key holds only plain bytes, and each operation computes its Montgomery constants anew. That is
 * cheap, and a fault in a stored constant could otherwise corrupt both a signature and its check.
 */
#ifndef CTPERF_RSA_KEYS_H
#define CTPERF_RSA_KEYS_H

#include "bignum/inverse.h"

#include <ctperf/rsa.h>

#define RETURN_ON_FAILURE(call)                                                                    \
    do {                                                                                           \
        const ctp_rsa_status failure = (call);                                                     \
        if (failure != CTP_RSA_OK) {                                                               \
            return failure;                                                                        \
        }                                                                                          \
    } while (0)

enum { P, Q, HALVES };

typedef struct {
    number value;
    size_t bits;
} public_exponent;

static ctp_rsa_status load_exponent(public_exponent *e, const uint8_t *bytes, size_t length) {
    if (!load(e->value, bytes, length)) {
        return CTP_RSA_TOO_LONG;
    }
    e->bits = declassify_bit_length(e->value);
    return e->bits > 1 && e->value[0] & 1 ? CTP_RSA_OK : CTP_RSA_EXPONENT_INVALID;
}

static ctp_rsa_status load_exponent_ring(ring *r, const uint8_t *bytes, size_t length) {
    public_exponent e;
    RETURN_ON_FAILURE(load_exponent(&e, bytes, length));
    set_ring(r, e.value, e.bits, words_for(e.bits));
    return CTP_RSA_OK;
}

static ctp_rsa_status check_modulus(const number n, size_t bits) {
    if (bits < CTP_RSA_MIN_BITS) {
        return CTP_RSA_MODULUS_SIZE;
    }
    return n[0] & 1 ? CTP_RSA_OK : CTP_RSA_MODULUS_EVEN;
}

static ctp_rsa_status load_public_ring(ring *r, const ctp_rsa_public_key *key) {
    number n;
    load(n, key->n, key->bytes);
    const size_t bits = declassify_bit_length(n);
    RETURN_ON_FAILURE(check_modulus(n, bits));
    set_ring(r, n, bits, words_for(8 * key->bytes));
    return CTP_RSA_OK;
}

/* Load an input, and make public whether it is below n. */
static ctp_rsa_status load_input(number x, const uint8_t *bytes, size_t length, const number n) {
    load(x, bytes, length);
    return declassify(is_below(x, n, MAX_WORDS)) ? CTP_RSA_OK : CTP_RSA_OUT_OF_RANGE;
}

/* Both rings get the count of the larger prime, so that they can share lanes. */
static ctp_rsa_status set_halves(ring half[HALVES], const number p, const number q) {
    const size_t p_bits = declassify_bit_length(p);
    const size_t q_bits = declassify_bit_length(q);
    if (p_bits < 2 || q_bits < 2) {
        return CTP_RSA_PRIME_SIZE;
    }
    const size_t count = words_for(larger(p_bits, q_bits));
    set_ring(&half[P], p, p_bits, count);
    set_ring(&half[Q], q, q_bits, count);
    return CTP_RSA_OK;
}

static ctp_rsa_status set_public_key(ctp_rsa_public_key *key, const number n) {
    const size_t bits = declassify_bit_length(n);
    RETURN_ON_FAILURE(check_modulus(n, bits));
    *key = (ctp_rsa_public_key){.bits = bits, .bytes = (bits + 7) / 8};
    store(key->n, key->bytes, n);
    return CTP_RSA_OK;
}

/* Refuses primes that make n easy to factor: the elliptic curve method (ECM) finds a short one, and
 * Fermat's method finds close ones. The bound on sizes admits the keys of python-rsa, which are
 * uneven on purpose. The bound on distance is that of FIPS 186-5. */
CTP_OUT_OF_LINE ctp_rsa_status check_spacing(const ring half[HALVES], size_t modulus_bits) {
    const size_t sum = half[P].bits + half[Q].bits, count = half[P].count;
    if (2 * larger(half[P].bits, half[Q].bits) - sum > sum / 16) {
        return CTP_RSA_PRIMES_LOPSIDED;
    }
    number distance, opposite;
    subtract(opposite, half[Q].m, half[P].m, count);
    copy_if(subtract(distance, half[P].m, half[Q].m, count), distance, opposite, count);
    shift_right_if(1, distance, count, modulus_bits / 2 - 100);
    return declassify(is_word(distance, 0, count)) ? CTP_RSA_PRIMES_CLOSE : CTP_RSA_OK;
}

CTP_OUT_OF_LINE ctp_rsa_status set_key(ctp_rsa_key *key, const number p, const number q) {
    ring half[HALVES];
    RETURN_ON_FAILURE(set_halves(half, p, q));
    double_number n = {0};
    product(n, p, q, half[P].count);
    CTPERF_DECLASSIFY(n, sizeof n);
    if (!is_word(n + MAX_WORDS, 0, MAX_WORDS)) {
        return CTP_RSA_MODULUS_SIZE;
    }
    ctp_rsa_public_key public_key;
    RETURN_ON_FAILURE(set_public_key(&public_key, n));

    number q_inverse = {0};
    residue(q_inverse, q, half[Q].count, &half[P]);
    if (!declassify(invert(q_inverse, q_inverse, &half[P]))) {
        return CTP_RSA_PRIMES_NOT_COPRIME;
    }
    RETURN_ON_FAILURE(check_spacing(half, public_key.bits));
    key->public_key = public_key;
    key->p_bits = half[P].bits;
    key->q_bits = half[Q].bits;
    store(key->p, sizeof key->p, p);
    store(key->q, sizeof key->q, q);
    store(key->q_inverse, sizeof key->q_inverse, q_inverse);
    return CTP_RSA_OK;
}

/* Load p - 1 or q - 1, and return its count. */
static size_t load_group_order(number order, const ctp_rsa_key *key, int which) {
    load(order, which == P ? key->p : key->q, sizeof key->p);
    order[0] &= ~(word)1;
    return words_for(larger(declassify_bit_length(order), 1));
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_key_from_primes)(ctp_rsa_key *key, const uint8_t *p,
                                                      size_t p_length, const uint8_t *q,
                                                      size_t q_length) {
    number prime[HALVES];
    if (!load(prime[P], p, p_length) || !load(prime[Q], q, q_length)) {
        return CTP_RSA_TOO_LONG;
    }
    return set_key(key, prime[P], prime[Q]);
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_derive)(ctp_rsa_exponents *exponents, const ctp_rsa_key *key,
                                             const uint8_t *e, size_t e_length) {
    ring modulo_e;
    RETURN_ON_FAILURE(load_exponent_ring(&modulo_e, e, e_length));
    number order, d[HALVES] = {{0}};
    word exist = 1;
    for (int i = 0; i < HALVES; i++) {
        const size_t count = load_group_order(order, key, i);
        exist &= invert_modulo_even(d[i], &modulo_e, order, count);
    }
    if (!declassify(exist)) {
        return CTP_RSA_EXPONENT_NO_INVERSE;
    }
    store(exponents->dp, sizeof exponents->dp, d[P]);
    store(exponents->dq, sizeof exponents->dq, d[Q]);
    return CTP_RSA_OK;
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_check_exponent)(const ctp_rsa_key *key,
                                                     const ctp_rsa_exponents *exponents,
                                                     const uint8_t *d, size_t d_length) {
    number whole, order, expected;
    if (!load(whole, d, d_length)) {
        return CTP_RSA_TOO_LONG;
    }
    word agree = 1;
    for (int i = 0; i < HALVES; i++) {
        const size_t count = load_group_order(order, key, i);
        number remainder = {0};
        for (size_t bit = 8 * d_length; bit-- > 0;) {
            shift_in_modulo(remainder, word_at(whole, MAX_WORDS, (int)bit) & 1, order, count);
        }
        load(expected, i == P ? exponents->dp : exponents->dq, sizeof exponents->dp);
        agree &= is_equal(remainder, expected, MAX_WORDS);
    }
    return declassify(agree) ? CTP_RSA_OK : CTP_RSA_EXPONENT_MISMATCH;
}

#endif
