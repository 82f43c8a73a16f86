/* The Miller-Rabin test, and the search for primes and safe primes. Only a verdict of "composite"
 * ends anything early. Candidates are independent, so the time spent on those that fail says
 * nothing of the one that is kept. */
#ifndef CTPERF_RSA_PRIMES_H
#define CTPERF_RSA_PRIMES_H

#include "bignum/power.h"
#include "bignum/random.h"
#include "keys.h"

enum {
    /* Squarings come in runs of this many, so all that shows of a power of two is whether it
     * exceeds 2^64. */
    SQUARING_RUN = 64,
    SIEVE_LIMIT = 1 << 13,
    /* On random candidates. FIPS 186-5 asks for at most 5 from 1024 bits on. */
    SEARCH_ROUNDS = 8,
};

/* Divide out every factor of two. Requires: x is not 0. */
CTP_OUT_OF_LINE void make_odd(word *x, size_t count) {
    size_t shift = 1;
    while (2 * shift < count * WORD_BITS) {
        shift *= 2;
    }
    for (; shift > 0; shift /= 2) {
        const word divisible = shift >= WORD_BITS ? is_word(x, 0, shift / WORD_BITS)
                                                  : is_zero(x[0] << (WORD_BITS - shift));
        shift_right_if(divisible, x, count, shift);
    }
}

/* With m - 1 = 2^s odd, a prime makes base^odd 1, or else -1 after fewer than s squarings. Further
 * squarings do no harm: -1 after i of them makes every factor of m 1 modulo 2^(i + 1), so i < s. */
CTP_OUT_OF_LINE int passes_miller_rabin(const number m, unsigned rounds, random_stream *stream,
                                        ctp_bignum_scratch *scratch) {
    ring r;
    if (!set_ring_if_odd(&r, m)) {
        return (int)declassify(is_word(m, 2, MAX_WORDS));
    }
    number odd, minus_one, x;
    copy(odd, m, r.count);
    odd[0] ^= 1;
    const size_t squarings =
        declassify(is_word(odd, 0, SQUARING_RUN / WORD_BITS)) ? r.bits : SQUARING_RUN;
    to_montgomery(minus_one, odd, &r);
    make_odd(odd, r.count);
    for (unsigned round = 0; round < larger(rounds, 1); round++) {
        draw_residue(x, &r, stream);
        x[0] |= is_word(x, 0, r.count) << 1; /* the base 0 would reject a prime */
        power(&(power_job){x, odd, &r}, 1, r.bits, SECRET_EXPONENT, scratch);
        word passes = is_word(x, 1, r.count);
        to_montgomery(x, x, &r);
        for (size_t i = 0; i < squarings; i++) {
            passes |= is_equal(x, minus_one, r.count);
            montgomery_multiply(x, x, x, &r);
        }
        if (!declassify(passes)) {
            return 0;
        }
    }
    return 1;
}

static ctp_rsa_status test_prime(const number p, int safe, unsigned rounds, random_stream *stream,
                                 ctp_bignum_scratch *scratch) {
    if (!passes_miller_rabin(p, rounds, stream, scratch)) {
        return CTP_RSA_NOT_PRIME;
    }
    number half;
    copy(half, p, MAX_WORDS);
    shift_right_if(1, half, MAX_WORDS, 1);
    return !safe || passes_miller_rabin(half, rounds, stream, scratch) ? CTP_RSA_OK
                                                                       : CTP_RSA_NOT_SAFE_PRIME;
}

/* Whether the sieve has struck out an odd number. */
CTP_INLINE int is_marked(const uint8_t *composite, word odd) {
    return composite[odd / 16] >> (odd / 2 % 8) & 1;
}

/* Eratosthenes, in limit / 16 bytes: bit i is set if 2i + 1 is composite. */
CTP_OUT_OF_LINE void mark_composites(uint8_t *composite, unsigned limit) {
    memset(composite, 0, limit / 16);
    for (unsigned factor = 3; factor * factor < limit; factor += 2) {
        if (is_marked(composite, factor)) {
            continue;
        }
        for (unsigned i = factor * factor / 2; i < limit / 2; i += factor) {
            CTP_BARRIER(unsigned, i); /* or a compiler may divide to count the turns */
            composite[i / 8] |= (uint8_t)(1 << (i % 8));
        }
    }
}

/* One word of a Montgomery reduction by a small odd divisor. The carry stays at most the divisor,
 * and at the end is a multiple of it exactly if the whole integer is. */
CTP_INLINE word redc_step(word carry, word next, word divisor, word factor) {
    const wide sum = (wide)carry + next;
    const word multiple = (word)sum * factor;
    return (word)((sum + (wide)multiple * divisor) >> WORD_BITS);
}

/* The joint sieve: an odd prime divides (p - 1) / 2 exactly if it divides p - 1. */
CTP_OUT_OF_LINE int survives_sieve(const word *p, size_t count, int safe,
                                   const uint8_t *composite) {
    for (word divisor = 3; divisor < SIEVE_LIMIT; divisor += 2) {
        if (is_marked(composite, divisor)) {
            continue;
        }
        const word factor = negated_inverse(divisor);
        word own = redc_step(0, p[0], divisor, factor);
        word other = redc_step(0, p[0] ^ (word)safe, divisor, factor);
        for (size_t i = 1; i < count; i++) {
            own = redc_step(own, p[i], divisor, factor);
            other = redc_step(other, p[i], divisor, factor);
        }
        /* Neither integer is 0, so neither is its carry. */
        if (declassify(is_zero(own ^ divisor) | is_zero(other ^ divisor))) {
            return 0;
        }
    }
    return 1;
}

/* Odd, or 3 modulo 4 for a safe prime, with the two top bits set. */
static void draw_candidate(number p, size_t bits, int safe, random_stream *stream) {
    const size_t count = words_for(bits);
    draw(p, count, stream);
    shift_right_if(1, p, count, count * WORD_BITS - bits);
    for (size_t bit = bits - 2; bit < bits; bit++) {
        p[bit / WORD_BITS] |= (word)1 << (bit % WORD_BITS);
    }
    p[0] |= safe ? 3 : 1;
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_test_prime)(const uint8_t *p, size_t length, int safe,
                                                 unsigned rounds, const uint8_t seed[32],
                                                 ctp_bignum_scratch *scratch) {
    number value;
    if (!load(value, p, length)) {
        return CTP_RSA_TOO_LONG;
    }
    return test_prime(value, safe, rounds, &(random_stream){seed, 0}, scratch);
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_search_prime)(uint8_t *prime, size_t bits, int safe,
                                                   const uint8_t *e, size_t e_length,
                                                   const uint8_t seed[32],
                                                   ctp_bignum_scratch *scratch) {
    public_exponent exponent;
    RETURN_ON_FAILURE(load_exponent(&exponent, e, e_length));
    if (bits < 64 || bits > CTP_RSA_MAX_BITS / 2) {
        return CTP_RSA_PRIME_SIZE;
    }
    random_stream stream = {seed, 0};
    uint8_t composite[SIEVE_LIMIT / 16];
    number p = {0}, order;
    mark_composites(composite, SIEVE_LIMIT);
    do {
        draw_candidate(p, bits, safe, &stream);
    } while (!survives_sieve(p, words_for(bits), safe != 0, composite));
    /* A single round first, since p is often prime when its half is not. */
    if (test_prime(p, safe, 1, &stream, scratch) != CTP_RSA_OK ||
        test_prime(p, safe, SEARCH_ROUNDS - 1, &stream, scratch) != CTP_RSA_OK) {
        return CTP_RSA_TRY_AGAIN;
    }
    ring modulo_e;
    set_ring(&modulo_e, exponent.value, exponent.bits, words_for(exponent.bits));
    copy(order, p, MAX_WORDS);
    order[0] ^= 1;
    residue(order, order, words_for(bits), &modulo_e);
    if (!declassify(invert(order, order, &modulo_e))) {
        return CTP_RSA_TRY_AGAIN;
    }
    store(prime, (bits + 7) / 8, p);
    return CTP_RSA_OK;
}

#endif
