/* One curve's arithmetic beside the methods that it rejected, for study. It is not part of the
 * library: ctperf/catalogue/experiments.py builds it, and says what each job computes. */
#include "../catalogue/entry.h"

#include <string.h>

#ifdef INDEX_BY_SECRET
#define CTPERF_LOOKUP_H /* in place of that header */
#define LOOKUP_MAX_BYTES SIZE_MAX
#define lookup(out, table, bytes, count, index) memcpy(out, (table) + (index), bytes)
#endif

#include "ec/prime_order/arithmetic.h"
#include "ec/prime_order/signatures.h"

/* secret: a scalar. out: three integers of its size. */
#define JOB(name) EXPORTED void job_##name(uint8_t *out, const uint8_t *secret)

/* ec_mul's windows, on the complete formulas alone. The table needs no inversion, but is larger. */
static void mul_projective(ec_projective *out, const ec_projective *p, const fr *k) {
    enum { ROWS = 1 << (ec_window - 1), WINDOWS = (fr_bits + ec_window - 1) / ec_window };
    ec_signed_bits signs;
    ec_projective table[ROWS] = {*p};
    ec_projective term;
    ec_recode(&signs, k);
    ec_double_complete(&term, p);
    for (int i = 1; i < ROWS; i++) {
        ec_add_complete(&table[i], &table[i - 1], &term);
    }
    ec_identity(out);
    for (int i = WINDOWS - 1; i >= 0; i--) {
        const ec_digit digit =
            ec_digit_at(&signs, i * ec_window, ec_window, 1, WINDOWS * ec_window);
        lookup(&term, table, sizeof term, ROWS, digit.row);
        fp_neg_if(&term.y, digit.negative);
        ec_add_complete(out, out, &term);
        for (int j = 0; i > 0 && j < ec_window; j++) {
            ec_double_complete(out, out);
        }
    }
}

static void mul_generator(ec_projective *out, UNUSED const ec_projective *p, const fr *k) {
    ec_mul_generator(out, k);
}

#define MULTIPLY(name, function)                                                                   \
    JOB(name) {                                                                                    \
        ec_projective p = {ec_generator->x, ec_generator->y, fp_one};                              \
        fr k;                                                                                      \
        fr_from_bytes(&k, secret);                                                                 \
        function(&p, &p, &k);                                                                      \
        ec_store(out, &p);                                                                         \
    }

MULTIPLY(mul_generator, mul_generator)
MULTIPLY(mul, ec_mul)
MULTIPLY(mul_projective, mul_projective)
MULTIPLY(mul_vartime, ec_mul_vartime)

JOB(sign) {
    static const uint8_t one[fr_bytes] = {[fr_bytes - 1] = 1};
    sign(out, one, secret, one);
}

/* x += y & mask, and x -= y & mask. They return the carry and the borrow. */
#define MASKED(name, step)                                                                         \
    CTP_INLINE word name(word x[fp_words], const word y[fp_words], word bit) {                     \
        const word mask = mask_of(bit);                                                            \
        word carry = 0;                                                                            \
        _Pragma("GCC unroll 17") for (int i = 0; i < fp_words; i++) {                              \
            x[i] = step(&carry, x[i], y[i] & mask, carry);                                         \
        }                                                                                          \
        return carry;                                                                              \
    }

#if WORD_BITS == 64
MASKED(add_if, ctp_addc64)
MASKED(subtract_if, ctp_subb64)
#else
MASKED(add_if, ctp_addc32)
MASKED(subtract_if, ctp_subb32)
#endif

CTP_INLINE void swap_if(word x[fp_words], word y[fp_words], word bit) {
    const word mask = mask_of(bit);
#pragma GCC unroll 17
    for (int i = 0; i < fp_words; i++) {
        const word difference = mask & (x[i] ^ y[i]);
        x[i] ^= difference;
        y[i] ^= difference;
    }
}

CTP_INLINE void halve(word x[fp_words], word top) {
#pragma GCC unroll 17
    for (int i = 0; i < fp_words; i++) {
        x[i] = x[i] >> 1 | (i + 1 < fp_words ? x[i + 1] : top) << (WORD_BITS - 1);
    }
}

/* The binary GCD without branches, on whole integers at every step. Throughout, b is odd, and
 * a = u x and b = v x modulo the prime. Each step takes a bit off a or b. */
static void invert_by_binary_gcd(word *x, const word *prime) {
    word a[fp_words];
    word b[fp_words];
    word u[fp_words] = {1};
    word v[fp_words] = {0};
    memcpy(a, x, sizeof a);
    memcpy(b, prime, sizeof b);
    for (int step = 0; step < 2 * fp_bits; step++) {
        const word odd = a[0] & 1;
        word difference[fp_words];
        memcpy(difference, a, sizeof a);
        const word swap = subtract_if(difference, b, odd);
        swap_if(a, b, swap);
        swap_if(u, v, swap);
        subtract_if(a, b, odd);
        add_if(u, prime, subtract_if(u, v, odd));
        halve(a, 0);
        halve(u, add_if(u, prime, u[0] & 1));
    }
    memcpy(x, v, sizeof v);
}

#define INVERT(name, of_x, of_k)                                                                   \
    JOB(name) {                                                                                    \
        fp x;                                                                                      \
        fr k;                                                                                      \
        fp_from_bytes(&x, secret);                                                                 \
        fr_from_bytes(&k, secret);                                                                 \
        of_x;                                                                                      \
        of_k;                                                                                      \
        fp_to_bytes(out, &x);                                                                      \
        fr_to_bytes(out + fp_bytes, &k);                                                           \
    }

INVERT(invert_divsteps, fp_inv(&x, &x), fr_inv(&k, &k))
INVERT(invert_fermat, fp_fermat(&x, &x), fr_fermat(&k, &k))
INVERT(invert_binary, fp_invert_by(&x, &x, invert_by_binary_gcd),
       fr_invert_by(&k, &k, invert_by_binary_gcd))
