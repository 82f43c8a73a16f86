/* Catalogue entries for <ctperf/bignum.h>. entry.h explains what an entry is. */
#include "entry.h"

#include <ctperf/bignum.h>

#include <string.h>

enum { LENGTH = 64 };

/* secret: the modulus, two operands. out: their product, a power, and two inverses. */
ENTRY(bignum_arithmetic) {
    const uint8_t *a = secret + LENGTH, *b = a + LENGTH;
    uint8_t odd[LENGTH], even[LENGTH];
    ctp_bignum_scratch scratch;
    memcpy(even, secret, LENGTH);
    even[0] |= 0x80; /* the size is public */
    even[LENGTH - 1] &= 0xfe;
    memcpy(odd, even, LENGTH);
    odd[LENGTH - 1] |= 1; /* neighbours are coprime, which is public too */
    ctp_bignum_multiply(out, a, b, odd, LENGTH);
    ctp_bignum_power(out += LENGTH, a, b, LENGTH, odd, LENGTH, &scratch);
    ctp_bignum_invert(out += LENGTH, even, odd, LENGTH);
    ctp_bignum_invert(out + LENGTH, odd, even, LENGTH);
}
