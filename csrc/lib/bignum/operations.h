/* Lists the functions of <ctperf/bignum.h>, as an X-macro: the includer defines OPERATION. */
#include <ctperf/bignum.h>

/* clang-format off */
OPERATION(int, ctp_bignum_multiply,
          (uint8_t *out, const uint8_t *a, const uint8_t *b, const uint8_t *modulus, size_t length),
          (out, a, b, modulus, length))
OPERATION(int, ctp_bignum_power,
          (uint8_t *out, const uint8_t *base, const uint8_t *exponent, size_t exponent_length,
           const uint8_t *modulus, size_t length, ctp_bignum_scratch *scratch),
          (out, base, exponent, exponent_length, modulus, length, scratch))
OPERATION(int, ctp_bignum_invert,
          (uint8_t *out, const uint8_t *x, const uint8_t *modulus, size_t length),
          (out, x, modulus, length))
