/* Lists the Curve25519 functions that every back end implements, and whether the stack is wiped
 * after each. It is an X-macro: the includer defines PROCEDURE and FUNCTION. */
#include "chain.h"

#include <ctperf/ed25519.h>
#include <ctperf/f25519.h>
#include <ctperf/hash_to_25519.h>
#include <ctperf/ristretto255.h>
#include <ctperf/scalar25519.h>
#include <ctperf/x25519.h>

/* clang-format off */
PROCEDURE(CTP_NO_WIPE, ctp_f25519_from_bytes, (ctp_f25519 *out, const uint8_t in[32]), (out, in))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_to_bytes, (uint8_t out[32], const ctp_f25519 *a), (out, a))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_add,
          (ctp_f25519 *out, const ctp_f25519 *a, const ctp_f25519 *b), (out, a, b))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_sub,
          (ctp_f25519 *out, const ctp_f25519 *a, const ctp_f25519 *b), (out, a, b))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_mul,
          (ctp_f25519 *out, const ctp_f25519 *a, const ctp_f25519 *b), (out, a, b))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_mul_chain,
          (ctp_f25519 *out, const ctp_f25519 *b, size_t count), (out, b, count))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_neg, (ctp_f25519 *out, const ctp_f25519 *a), (out, a))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_sqr, (ctp_f25519 *out, const ctp_f25519 *a), (out, a))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_reduce, (ctp_f25519 *out, const ctp_f25519 *a), (out, a))
PROCEDURE(CTP_NO_WIPE, ctp_f25519_inv, (ctp_f25519 *out, const ctp_f25519 *a), (out, a))
FUNCTION(CTP_NO_WIPE, int, ctp_f25519_sqrt_ratio,
         (ctp_f25519 *out, const ctp_f25519 *u, const ctp_f25519 *v), (out, u, v))

PROCEDURE(CTP_WIPE, ctp_scalar25519_reduce, (uint8_t out[32], const uint8_t wide[64]), (out, wide))
PROCEDURE(CTP_WIPE, ctp_scalar25519_muladd,
          (uint8_t out[32], const uint8_t a[32], const uint8_t b[32], const uint8_t c[32]),
          (out, a, b, c))
PROCEDURE(CTP_WIPE, ctp_scalar25519_inv, (uint8_t out[32], const uint8_t a[32]), (out, a))
FUNCTION(CTP_NO_WIPE, int, ctp_scalar25519_split_vartime,
         (uint8_t numerator[32], uint8_t denominator[32], const uint8_t k[32]),
         (numerator, denominator, k))

PROCEDURE(CTP_WIPE, ctp_ed25519_expand, (ctp_ed25519_key *key, const uint8_t seed[32]), (key, seed))
PROCEDURE(CTP_WIPE, ctp_ed25519_sign,
          (uint8_t signature[64], const ctp_ed25519_key *key, const ctp_ed25519_domain *domain,
           const uint8_t *message, size_t length),
          (signature, key, domain, message, length))
FUNCTION(CTP_NO_WIPE, int, ctp_ed25519_is_point_vartime, (const uint8_t encoding[32]), (encoding))
FUNCTION(CTP_NO_WIPE, int, ctp_ed25519_verify_any_order_vartime,
         (const uint8_t signature[64], const uint8_t public_key[32],
          const ctp_ed25519_domain *domain, const uint8_t *message, size_t length),
         (signature, public_key, domain, message, length))
FUNCTION(CTP_NO_WIPE, size_t, ctp_ed25519_batch_scratch_bytes, (size_t count), (count))
FUNCTION(CTP_NO_WIPE, int, ctp_ed25519_verify_batch_any_order_vartime,
         (const ctp_ed25519_signed_message *batch, size_t count, const ctp_ed25519_domain *domain,
          const uint8_t entropy[32], void *scratch),
         (batch, count, domain, entropy, scratch))

PROCEDURE(CTP_WIPE, ctp_x25519_public_key, (uint8_t public_key[32], const uint8_t private_key[32]),
          (public_key, private_key))
FUNCTION(CTP_WIPE, int, ctp_x25519,
         (uint8_t shared[32], const uint8_t private_key[32], const uint8_t peer[32]),
         (shared, private_key, peer))

FUNCTION(CTP_WIPE, int, ctp_ristretto255_decode,
         (ctp_ristretto255 *out, const uint8_t encoding[32]), (out, encoding))
PROCEDURE(CTP_WIPE, ctp_ristretto255_encode,
          (uint8_t encoding[32], const ctp_ristretto255 *a), (encoding, a))
PROCEDURE(CTP_WIPE, ctp_ristretto255_derive,
          (ctp_ristretto255 *out, const uint8_t uniform[64]), (out, uniform))
FUNCTION(CTP_WIPE, int, ctp_ristretto255_equal,
         (const ctp_ristretto255 *a, const ctp_ristretto255 *b), (a, b))
PROCEDURE(CTP_WIPE, ctp_ristretto255_add,
          (ctp_ristretto255 *out, const ctp_ristretto255 *a, const ctp_ristretto255 *b),
          (out, a, b))
PROCEDURE(CTP_WIPE, ctp_ristretto255_neg,
          (ctp_ristretto255 *out, const ctp_ristretto255 *a), (out, a))
PROCEDURE(CTP_WIPE, ctp_ristretto255_mul,
          (ctp_ristretto255 *out, const ctp_ristretto255 *a, const uint8_t scalar[32]),
          (out, a, scalar))
PROCEDURE(CTP_WIPE, ctp_ristretto255_mul_base,
          (ctp_ristretto255 *out, const uint8_t scalar[32]), (out, scalar))

PROCEDURE(CTP_WIPE, ctp_edwards25519_hash,
          (uint8_t encoding[32], const uint8_t *message, size_t length, const uint8_t *tag,
           size_t tag_length, int uniform),
          (encoding, message, length, tag, tag_length, uniform))
PROCEDURE(CTP_WIPE, ctp_curve25519_hash,
          (uint8_t uv[64], const uint8_t *message, size_t length, const uint8_t *tag,
           size_t tag_length, int uniform),
          (uv, message, length, tag, tag_length, uniform))
/* clang-format on */
