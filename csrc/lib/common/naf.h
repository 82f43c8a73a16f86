/* The non-adjacent form of a public integer. */
#ifndef CTPERF_NAF_H
#define CTPERF_NAF_H

#include "common/word.h"

#include <string.h>

/* The digits that are not zero, from the lowest. They are odd, below 2^(width - 1) in magnitude,
 * and at least `width` apart. The width is 2 to 15. */
typedef struct {
    const word *integer;
    int bits, width; /* The integer is below 2^bits, so the last position is at most `bits`. */
    int position, digit, next;
    word carry;
} naf_walk;

/* Moves to the next digit, or returns 0. */
CTP_INLINE int naf_step_vartime(naf_walk *w) {
    const int words = (w->bits + WORD_BITS - 1) >> WORD_SHIFT;
    for (; w->next < w->bits || w->carry; w->next += WORD_BITS) {
        /* A digit is zero wherever the bit equals the carry. */
        const word differing = word_at(w->integer, words, w->next) ^ (0 - w->carry);
        if (differing != 0) {
            const int zeros =
                WORD_BITS == 64 ? __builtin_ctzll(differing) : __builtin_ctzl(differing);
            w->position = w->next + zeros;
            w->next = w->position + w->width;
            const word window =
                (word_at(w->integer, words, w->position) & ((1U << w->width) - 1)) + w->carry;
            w->carry = window >> (w->width - 1);
            w->digit = (int)window - (int)(w->carry << w->width);
            return 1;
        }
    }
    return 0;
}

/* Writes all bits + 1 digits. */
CTP_OUT_OF_LINE void naf_digits_vartime(int16_t *digits, const word *integer, int bits, int width) {
    naf_walk walk = {.integer = integer, .bits = bits, .width = width};
    memset(digits, 0, (size_t)(bits + 1) * sizeof *digits);
    while (naf_step_vartime(&walk)) {
        digits[walk.position] = (int16_t)walk.digit;
    }
}

#endif
