/* The methods of a pairing. The includer defines PROCEDURE and FUNCTION. */
/* clang-format off */
PROCEDURE(WIPE, product, (uint8_t *out, const uint8_t *g1, const uint8_t *g2, size_t count),
          (out, g1, g2, count))
PROCEDURE(WIPE, miller_loop, (uint8_t *out, const uint8_t *g1, const uint8_t *g2, size_t count),
          (out, g1, g2, count))
PROCEDURE(WIPE, final_exponentiation, (uint8_t *out, const uint8_t *a), (out, a))
FUNCTION(WIPE, int, in_gt, (const uint8_t *a), (a))
PROCEDURE(WIPE, gt_inv, (uint8_t *out, const uint8_t *a), (out, a))
PROCEDURE(WIPE, gt_pow, (uint8_t *out, const uint8_t *a, const uint8_t *scalar), (out, a, scalar))
/* clang-format on */
