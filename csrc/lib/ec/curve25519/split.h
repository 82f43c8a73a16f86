/* Writes a public scalar k as a fraction r/t modulo l, where r and t have half its bits. verify.h
 * uses this to halve its doublings. Variable time.
 *
 * The trick is from Antipa, Brown, Gallant, Lambert, Struik and Vanstone, "Accelerated verification
 * of ECDSA signatures" (SAC 2005). Pornin applied it to EdDSA in "Optimized lattice basis reduction
 * in dimension 2, and fast Schnorr and EdDSA signature verification" (ePrint 2020/454). Unlike the
 * GLV split of common/lattice.h, it needs no endomorphism, but the lattice depends on k.
 *
 * Idea. The pairs (r, t) with r = t k (mod l) form a lattice, with the basis (l, 0) and (k, 1). The
 * extended Euclidean algorithm makes r shrink as t grows, and half way through (a half-GCD) both
 * are near the square root of l. As in Lehmer's GCD, most quotients are found from the top words
 * alone.
 *
 * Example: l = 101 and k = 37.
 *
 *     (101, 0), (37, 1), (27, -2), (10, 3):    3 * 37 = 10 (mod 101), so k = 10/3.
 */
#ifndef CURVE25519_SPLIT_H
#define CURVE25519_SPLIT_H

#include "scalar.h"

#define HALF_BITS 127

/* Both integers are magnitudes. In a basis, the two vectors have opposite signs, and
 * large.r * small.t + small.r * large.t = l, which is what bounds t. */
typedef struct {
    word r[SC_WORDS];
    word t[SC_WORDS];
} lattice_vector;

static int bit_length_vartime(const word x[SC_WORDS]) {
    for (int i = SC_WORDS - 1; i >= 0; i--) {
        if (x[i] != 0) {
            return i * WORD_BITS + 64 - __builtin_clzll(x[i]);
        }
    }
    return 0;
}

static int is_less_vartime(const word x[SC_WORDS], const word y[SC_WORDS]) {
    int i = SC_WORDS - 1;
    while (i > 0 && x[i] == y[i]) {
        i--;
    }
    return x[i] < y[i];
}

/* out = a x + b y, for half-word a and b. The result must not be negative. */
static void combine(word out[SC_WORDS], signed_word a, const word x[SC_WORDS], signed_word b,
                    const word y[SC_WORDS]) {
    signed_wide sum = 0;
    for (int i = 0; i < SC_WORDS; i++) {
        sum += (signed_wide)a * x[i] + (signed_wide)b * y[i];
        out[i] = (word)sum;
        sum >>= WORD_BITS;
    }
    CTP_ASSERT(sum == 0);
}

/* Take the steps that the top words show to be safe. Returns how many there were. */
static int lehmer_steps_vartime(lattice_vector *large, lattice_vector *small) {
    const int shift = bit_length_vartime(large->r) - WORD_BITS;
    const word goal = shift < HALF_BITS ? (word)1 << (HALF_BITS - shift) : 1;
    word a = word_at(large->r, SC_WORDS, shift);
    word b = word_at(small->r, SC_WORDS, shift);

    /* a = +-(u0 large - v0 small) and b = -+(u1 large - v1 small). The bits that were cut off put
     * each within its v of the truth, so a remainder of at least v is truly not negative. */
    word u0 = 1;
    word v0 = 0;
    word u1 = 0;
    word v1 = 1;
    int steps = 0;
    for (; b >= goal + v1; steps++) {
        const word quotient = a / b;
        const word remainder = a - quotient * b;
        const word u2 = u0 + quotient * u1;
        const word v2 = v0 + quotient * v1;
        if (remainder < v2) {
            break;
        }
        a = b, u0 = u1, v0 = v1;
        b = remainder, u1 = u2, v1 = v2;
    }

    const signed_word sign = steps & 1 ? -1 : 1;
    const lattice_vector x = *large;
    const lattice_vector y = *small;
    combine(large->r, sign * (signed_word)u0, x.r, -sign * (signed_word)v0, y.r);
    combine(small->r, -sign * (signed_word)u1, x.r, sign * (signed_word)v1, y.r);
    combine(large->t, (signed_word)u0, x.t, (signed_word)v0, y.t);
    combine(small->t, (signed_word)u1, x.t, (signed_word)v1, y.t);
    return steps;
}

/* Subtract a power of two times the small vector: for quotients that a word cannot settle. */
static void binary_step_vartime(lattice_vector *large, const lattice_vector *small) {
    const int gap = bit_length_vartime(large->r) - bit_length_vartime(small->r);
    const int shift = gap > 0 ? gap - 1 : 0;
    lattice_vector multiple;
    for (int i = 0; i < SC_WORDS; i++) {
        multiple.r[i] = word_at(small->r, SC_WORDS, i * WORD_BITS - shift);
        multiple.t[i] = word_at(small->t, SC_WORDS, i * WORD_BITS - shift);
    }
    combine(large->r, 1, large->r, -1, multiple.r);
    combine(large->t, 1, large->t, 1, multiple.t);
}

/* Find r < 2^127 and 0 < t < 2^126 with t k = r, or t k = -r if 1 is returned. */
static word sc_split_vartime(lattice_vector *small, const sc *k) {
    lattice_vector large = {{0}, {0}};
    memcpy(large.r, SC_MODULUS, sizeof large.r);
    *small = (lattice_vector){{0}, {1}};
    sc_to_words(small->r, k);

    word negative = 0;
    while (bit_length_vartime(small->r) > HALF_BITS) {
        const int steps = lehmer_steps_vartime(&large, small);
        if (steps == 0) {
            binary_step_vartime(&large, small);
        }
        negative ^= (word)steps & 1;
        if (is_less_vartime(large.r, small->r)) {
            const lattice_vector smaller = large;
            large = *small;
            *small = smaller;
            negative ^= 1;
        }
    }
    CTP_ASSERT(bit_length_vartime(small->t) > 0 && bit_length_vartime(small->t) < HALF_BITS);
    return negative;
}

int CTP_OF_BACKEND(ctp_scalar25519_split_vartime)(uint8_t numerator[32], uint8_t denominator[32],
                                                  const uint8_t k[32]) {
    sc x;
    lattice_vector fraction;
    sc_load(&x, k);
    const word negative = sc_split_vartime(&fraction, &x);
    sc_from_words(&x, fraction.r);
    sc_store(numerator, &x);
    sc_from_words(&x, fraction.t);
    sc_store(denominator, &x);
    return negative ? -1 : 1;
}

#endif
