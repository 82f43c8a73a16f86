/* The arithmetic of UMAC's second and third layers, with no branch or division on a secret. */
#include "common/endian.h"
#include "words.h"

/* Layer 2 works modulo 2^64 - 59, and later 2^128 - 159, in two or four limbs, lowest first. */
enum { NARROW = 2, WIDE = 4 };
#define OFFSET(limbs) ((limbs) == NARROW ? 59U : 159U)

/* y += x modulo 2^(32 limbs). Returns the carry. */
CTP_INLINE uint32_t add_small(uint32_t *y, uint32_t x, int limbs) {
    CTP_UNROLL(4)
    for (int i = 0; i < limbs; i++) {
        y[i] = ctp_addc32(&x, y[i], x, 0);
    }
    return x;
}

/* y = k y + m modulo the prime, but perhaps not below it. Requires: each limb of k < 2^25. */
CTP_INLINE void multiply_add(uint32_t *y, const uint32_t *k, const uint32_t *m, int limbs) {
    uint32_t product[2 * WIDE];
    uint64_t sum = 0; /* of at most four products, so below 2^60 */
    CTP_UNROLL(8)
    for (int column = 0; column < 2 * limbs; column++) {
        sum += column < limbs ? m[column] : 0;
        CTP_UNROLL(4)
        for (int i = 0; i < limbs; i++) {
            if (i <= column && column - i < limbs) {
                sum += (uint64_t)y[i] * k[column - i];
            }
        }
        product[column] = (uint32_t)sum;
        sum >>= 32;
    }
    CTP_UNROLL(4)
    for (int i = 0; i < limbs; i++) {
        sum += product[i] + (uint64_t)product[limbs + i] * OFFSET(limbs);
        y[i] = (uint32_t)sum;
        sum >>= 32;
    }
    /* The sum is now at most 2. If adding its worth carries, y is tiny and cannot carry again. */
    const uint32_t carry = add_small(y, (uint32_t)sum * OFFSET(limbs), limbs);
    y[0] += ctp_mask32(carry) & OFFSET(limbs);
}

CTP_INLINE void take_if(uint32_t *y, const uint32_t *other, uint32_t mask, int limbs) {
    CTP_UNROLL(4)
    for (int i = 0; i < limbs; i++) {
        y[i] ^= mask & (y[i] ^ other[i]);
    }
}

/* A step of Horner's rule. A word whose top limb is all ones might not be below the prime, so it
 * goes in as two: the marker p - 1, and itself less the offset. Every word pays for both. */
CTP_INLINE void absorb_word(uint32_t *y, const uint32_t *k, const uint32_t *word, int limbs) {
    const uint32_t large = ctp_mask32((uint32_t)(((uint64_t)word[limbs - 1] + 1) >> 32));
    uint32_t marker[WIDE], marked[WIDE], rest[WIDE];
    uint32_t borrow = 0;
    CTP_UNROLL(4)
    for (int i = 0; i < limbs; i++) {
        marker[i] = ~(i == 0 ? OFFSET(limbs) : 0);
        marked[i] = y[i];
        rest[i] = ctp_subb32(&borrow, word[i], i == 0 ? large & OFFSET(limbs) : 0, borrow);
    }
    multiply_add(marked, k, marker, limbs);
    take_if(y, marked, large, limbs);
    multiply_add(y, k, rest, limbs);
}

/* Bring y below the prime. */
CTP_INLINE void finish_polynomial(uint32_t *y, int limbs) {
    uint32_t less_prime[WIDE];
    for (int i = 0; i < limbs; i++) {
        less_prime[i] = y[i];
    }
    take_if(y, less_prime, ctp_mask32(add_small(less_prime, OFFSET(limbs), limbs)), limbs);
}

/* x modulo 2^36 - 5. */
static uint64_t reduce36(uint64_t x) {
    const uint64_t low = ((uint64_t)1 << 36) - 1;
    x = (x & low) + (uint32_t)((uint32_t)(x >> 36) * 5); /* below twice the prime */
    return (x + (ctp_mask32((uint32_t)((x + 5) >> 36)) & 5)) & low;
}

/* Layer 3: the inner product of the key with the 16-bit pieces of y, highest first. */
static uint32_t inner_product(const uint64_t key[8], const uint32_t y[WIDE]) {
    uint64_t sum = 0; /* below 2^55 */
    for (size_t i = 0; i < WIDE; i++) {
        sum += key[2 * i] * (y[3 - i] >> 16) + key[2 * i + 1] * (y[3 - i] & 0xffff);
    }
    return (uint32_t)reduce36(sum);
}
