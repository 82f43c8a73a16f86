/* Lists the functions of <ctperf/dsa.h>, as an X-macro: the includer defines OPERATION. */
#include <ctperf/dsa.h>

/* clang-format off */
OPERATION(int, ctp_dsa_public_key,
          (const ctp_dsa_domain *domain, uint8_t *y, const uint8_t *x, ctp_bignum_scratch *scratch),
          (domain, y, x, scratch))
OPERATION(int, ctp_dsa_sign,
          (const ctp_dsa_domain *domain, uint8_t *signature, const uint8_t *x, const ctp_hash *hash,
           const uint8_t *digest, size_t digest_length, const uint8_t *noise, size_t noise_length,
           ctp_bignum_scratch *scratch),
          (domain, signature, x, hash, digest, digest_length, noise, noise_length, scratch))
OPERATION(int, ctp_dsa_verify_vartime,
          (const ctp_dsa_domain *domain, const uint8_t *y, const uint8_t *signature,
           const uint8_t *digest, size_t digest_length, ctp_bignum_scratch *scratch),
          (domain, y, signature, digest, digest_length, scratch))
/* clang-format on */
