/* Loads a public key, and validates its modulus as in NIST SP 800-89: no small factor, no perfect
 * power, and not prime. Everything here is public. */
#ifndef CTPERF_RSA_MODULUS_H
#define CTPERF_RSA_MODULUS_H

#include "primes.h"

enum {
    FACTOR_BITS = 17,
    FACTOR_LIMIT = 1 << FACTOR_BITS,
    /* A product of two residues modulo a smaller prime fits any word. */
    WITNESS_LIMIT = 1 << 16,
    WITNESSES = 128,
};

/* x / 2^(WORD_BITS count) modulo an odd divisor, in [1, divisor]. Requires: x is not 0. */
CTP_INLINE word scaled_residue(const word *x, size_t count, word divisor) {
    const word factor = negated_inverse(divisor);
    word carry = 0;
    for (size_t i = 0; i < count; i++) {
        carry = redc_step(carry, x[i], divisor, factor);
    }
    return carry;
}

/* One pass over n serves as many primes as fit a word. */
CTP_OUT_OF_LINE int has_small_factor(const ring *n, const uint8_t *composite) {
    for (word next = 3; next < FACTOR_LIMIT;) {
        word primes[WORD_BITS], together = 1;
        size_t count = 0;
        for (; next < FACTOR_LIMIT && together >> (WORD_BITS - FACTOR_BITS) == 0; next += 2) {
            if (!is_marked(composite, next)) {
                together *= primes[count++] = next;
            }
        }
        const word rest = scaled_residue(n->m, n->count, together);
        for (size_t i = 0; i < count; i++) {
            if (scaled_residue(&rest, 1, primes[i]) == primes[i]) {
                return 1;
            }
        }
    }
    return 0;
}

/* Whether x^j = 1 modulo q. Powers of x and of 1 gather the same scale, so they can be compared. */
CTP_OUT_OF_LINE int is_root_of_unity(const word *x, size_t count, word j, word q) {
    static const number one = {1};
    const word bases[] = {scaled_residue(x, count, q), scaled_residue(one, count, q)};
    const word factor = negated_inverse(q);
    word powers[] = {1, 1};
    while (j-- > 0) {
        for (int i = 0; i < 2; i++) {
            powers[i] = redc_step(0, powers[i] * bases[i], q, factor);
        }
    }
    return powers[0] == powers[1];
}

/* A k-th power has n^j = 1 modulo every prime q = jk + 1 that does not divide it. Another number
 * passes one such test in k, and so all of them with probability at most 2^-128. */
CTP_OUT_OF_LINE int is_kth_power(const ring *n, word k, const uint8_t *composite) {
    int passed = 0;
    for (word j = 1; j * k + 1 < WITNESS_LIMIT && passed < WITNESSES; j++) {
        const word q = j * k + 1;
        if (q & 1 && !is_marked(composite, q)) {
            if (!is_root_of_unity(n->m, n->count, j, q)) {
                return 0;
            }
            passed++;
        }
    }
    return 1;
}

CTP_OUT_OF_LINE ctp_rsa_status check_with_small_primes(const ring *n) {
    uint8_t composite[FACTOR_LIMIT / 16];
    mark_composites(composite, FACTOR_LIMIT);
    if (has_small_factor(n, composite)) {
        return CTP_RSA_MODULUS_SMALL_FACTOR;
    }
    /* So a root would exceed FACTOR_LIMIT. Prime exponents are enough. */
    for (word k = 2; (size_t)k * FACTOR_BITS < n->bits; k++) {
        if ((k == 2 || (k & 1 && !is_marked(composite, k))) && is_kth_power(n, k, composite)) {
            return CTP_RSA_MODULUS_POWER;
        }
    }
    return CTP_RSA_OK;
}

/* Whether 2^n = 2 modulo n, as for every prime. With that base a power needs no scratch space. */
CTP_OUT_OF_LINE int passes_fermat(const ring *n) {
    number x;
    from_montgomery(x, n->r_squared, n);
    for (size_t bit = n->bits; bit-- > 0;) {
        montgomery_multiply(x, x, x, n);
        if (n->m[bit / WORD_BITS] >> (bit % WORD_BITS) & 1) {
            shift_in_modulo(x, 0, n->m, n->count);
        }
    }
    from_montgomery(x, x, n);
    return (int)is_word(x, 2, n->count);
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_public_key_from_bytes)(ctp_rsa_public_key *key,
                                                            const uint8_t *n, size_t length) {
    number value;
    if (!load(value, n, length)) {
        return CTP_RSA_TOO_LONG;
    }
    const size_t bits = declassify_bit_length(value);
    RETURN_ON_FAILURE(check_modulus(value, bits));
    ring r;
    set_ring(&r, value, bits, words_for(bits));
    RETURN_ON_FAILURE(check_with_small_primes(&r));
    return passes_fermat(&r) ? CTP_RSA_MODULUS_PRIME : set_public_key(key, value);
}

#endif
