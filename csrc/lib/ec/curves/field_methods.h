/* The methods of a field. The includer defines PROCEDURE and FUNCTION. */
/* clang-format off */
PROCEDURE(NO_WIPE, characteristic, (uint8_t *out), (out))
FUNCTION(WIPE, int, is_canonical, (const uint8_t *a), (a))
PROCEDURE(WIPE, reduce, (uint8_t *out, const uint8_t *integer, size_t length),
          (out, integer, length))
PROCEDURE(WIPE, add, (uint8_t *out, const uint8_t *a, const uint8_t *b), (out, a, b))
PROCEDURE(WIPE, sub, (uint8_t *out, const uint8_t *a, const uint8_t *b), (out, a, b))
PROCEDURE(WIPE, mul, (uint8_t *out, const uint8_t *a, const uint8_t *b), (out, a, b))
PROCEDURE(WIPE, inv, (uint8_t *out, const uint8_t *a), (out, a))
FUNCTION(WIPE, int, sqrt, (uint8_t *out, const uint8_t *a), (out, a))
PROCEDURE(WIPE, pow, (uint8_t *out, const uint8_t *a, const uint8_t *exponent, size_t length),
          (out, a, exponent, length))
/* clang-format on */
