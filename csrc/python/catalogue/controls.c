/* Functions that leak on purpose. An audit that misses one has shown itself blind.
 * Each leak passes through a volatile object, so that no optimiser can mend it. */
#include "entry.h"

/* secret, public_input: 32 bytes each. */
CONTROL(early_exit) {
    const volatile uint8_t *guess = public_input;
    size_t matched = 0;
    while (matched < 32 && secret[matched] == guess[matched]) {
        matched++;
    }
    out[0] = matched == 32;
}

/* secret: an 8-byte exponent. out: the low byte of 3^secret. */
CONTROL(square_multiply) {
    volatile uint32_t power = 1;
    for (int bit = 63; bit >= 0; bit--) {
        power = power * power;
        if (secret[bit >> 3] >> (bit & 7) & 1) {
            power = power * 3;
        }
    }
    out[0] = (uint8_t)power;
}

/* secret: an index. public_input: a table of 256 bytes. */
CONTROL(table_lookup) {
    const volatile uint8_t *table = public_input;
    out[0] = table[secret[0]];
}

/* secret: a 16-bit dividend. */
CONTROL(division) {
    volatile uint32_t modulus = 3329;
    out[0] = (uint8_t)((uint32_t)(secret[0] | secret[1] << 8) / modulus);
}
