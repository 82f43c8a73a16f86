/* Lists the functions of <ctperf/rsa.h>, as an X-macro: the includer defines OPERATION. */
#include <ctperf/rsa.h>

/* clang-format off */
OPERATION(ctp_rsa_status, ctp_rsa_public_key_from_bytes,
          (ctp_rsa_public_key *key, const uint8_t *n, size_t length),
          (key, n, length))
OPERATION(ctp_rsa_status, ctp_rsa_key_from_primes,
          (ctp_rsa_key *key, const uint8_t *p, size_t p_length, const uint8_t *q, size_t q_length),
          (key, p, p_length, q, q_length))
OPERATION(ctp_rsa_status, ctp_rsa_key_from_exponents,
          (ctp_rsa_key *key, const ctp_rsa_public_key *public_key, const uint8_t *e,
           size_t e_length, const uint8_t *d, size_t d_length, const uint8_t seed[32],
           ctp_bignum_scratch *scratch),
          (key, public_key, e, e_length, d, d_length, seed, scratch))
OPERATION(ctp_rsa_status, ctp_rsa_derive,
          (ctp_rsa_exponents *exponents, const ctp_rsa_key *key, const uint8_t *e, size_t e_length),
          (exponents, key, e, e_length))
OPERATION(ctp_rsa_status, ctp_rsa_check_exponent,
          (const ctp_rsa_key *key, const ctp_rsa_exponents *exponents, const uint8_t *d,
           size_t d_length),
          (key, exponents, d, d_length))
OPERATION(ctp_rsa_status, ctp_rsa_private,
          (uint8_t *out, const uint8_t *in, const ctp_rsa_key *key,
           const ctp_rsa_exponents *exponents, const uint8_t *e, size_t e_length,
           const uint8_t *seed, ctp_bignum_scratch *scratch),
          (out, in, key, exponents, e, e_length, seed, scratch))
OPERATION(ctp_rsa_status, ctp_rsa_public_vartime,
          (uint8_t *out, const uint8_t *in, const ctp_rsa_public_key *key, const uint8_t *e,
           size_t e_length, ctp_bignum_scratch *scratch),
          (out, in, key, e, e_length, scratch))
OPERATION(ctp_rsa_status, ctp_rsa_blind,
          (uint8_t *blinded, uint8_t *inverse, const uint8_t *message, const uint8_t *r,
           const ctp_rsa_public_key *key, const uint8_t *e, size_t e_length,
           ctp_bignum_scratch *scratch),
          (blinded, inverse, message, r, key, e, e_length, scratch))
OPERATION(ctp_rsa_status, ctp_rsa_unblind,
          (uint8_t *signature, const uint8_t *blind_signature, const uint8_t *inverse,
           const ctp_rsa_public_key *key),
          (signature, blind_signature, inverse, key))
OPERATION(ctp_rsa_status, ctp_rsa_test_prime,
          (const uint8_t *p, size_t length, int safe, unsigned rounds, const uint8_t seed[32],
           ctp_bignum_scratch *scratch),
          (p, length, safe, rounds, seed, scratch))
OPERATION(ctp_rsa_status, ctp_rsa_search_prime,
          (uint8_t *prime, size_t bits, int safe, const uint8_t *e, size_t e_length,
           const uint8_t seed[32], ctp_bignum_scratch *scratch),
          (prime, bits, safe, e, e_length, seed, scratch))
