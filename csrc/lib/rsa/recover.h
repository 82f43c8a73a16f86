/* Recovers p and q from n, e and d, by the probabilistic method of NIST SP 800-56B, appendix C.
 *
 * Write ed - 1 = 2^s odd. That is a multiple of the order of every g, so repeated squaring takes
 * g^odd to 1. For at least half of all g, the last value x before 1 is not -1. Then gcd(x - 1, n)
 * and gcd(x + 1, n) are the two primes.
 */
#ifndef CTPERF_RSA_RECOVER_H
#define CTPERF_RSA_RECOVER_H

#include "primes.h"

enum { RECOVERY_BASES = 64 };

/* Square x until it is 1, and leave the last value that was not. Returns 0 if it never gets there.
 * Montgomery form throughout. */
CTP_OUT_OF_LINE int find_root_of_one(word *x, const word *one, const ring *n) {
    number next;
    for (size_t done = 0; done < n->bits; done += SQUARING_RUN) {
        word found = 0;
        for (int i = 0; i < SQUARING_RUN; i++) {
            montgomery_multiply(next, x, x, n);
            found = is_equal(next, one, n->count);
            copy_if(found ^ 1, x, next, n->count);
        }
        if (declassify(found)) {
            return 1;
        }
    }
    return 0;
}

CTP_OUT_OF_LINE ctp_rsa_status factor_modulus(number p, number q, const ring *n, const word *odd,
                                              size_t odd_bits, const uint8_t *seed,
                                              ctp_bignum_scratch *scratch) {
    random_stream stream = {seed, 0};
    number one, x;
    from_montgomery(one, n->r_squared, n);
    for (int attempt = 0; attempt < RECOVERY_BASES; attempt++) {
        draw_residue(x, n, &stream);
        power(&(power_job){x, odd, n}, 1, odd_bits, SECRET_EXPONENT, scratch);
        to_montgomery(x, x, n);
        if (!find_root_of_one(x, one, n)) {
            return CTP_RSA_EXPONENT_MISMATCH;
        }
        subtract_modulo(p, x, one, n);
        add_modulo(q, x, one, n);
        if (!declassify(is_word(p, 0, n->count) | is_word(q, 0, n->count))) {
            extended_gcd(p, x, p, n);
            extended_gcd(q, x, q, n);
            const word swap = is_below(p, q, n->count);
            copy(x, p, n->count);
            copy_if(swap, p, q, n->count);
            copy_if(swap, q, x, n->count);
            return CTP_RSA_OK;
        }
    }
    return CTP_RSA_NOT_FACTORED;
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_key_from_exponents)(
    ctp_rsa_key *key, const ctp_rsa_public_key *public_key, const uint8_t *e, size_t e_length,
    const uint8_t *d, size_t d_length, const uint8_t seed[32], ctp_bignum_scratch *scratch) {
    public_exponent exponent;
    ring n;
    number p = {0}, q = {0}, secret;
    double_number odd;
    RETURN_ON_FAILURE(load_exponent(&exponent, e, e_length));
    RETURN_ON_FAILURE(load_public_ring(&n, public_key));
    if (!load(secret, d, d_length)) {
        return CTP_RSA_TOO_LONG;
    }
    const size_t bits = exponent.bits + 8 * d_length;
    product(odd, exponent.value, secret, MAX_WORDS);
    decrement(odd, words_for(bits));
    make_odd(odd, words_for(bits));
    RETURN_ON_FAILURE(factor_modulus(p, q, &n, odd, bits, seed, scratch));
    return set_key(key, p, q);
}

#endif
