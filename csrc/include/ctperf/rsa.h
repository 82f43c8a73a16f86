/* The arithmetic of RSA and of blind RSA, for moduli of 2048 to 4096 bits. No padding, no hashing.
 *
 * Integers are big-endian bytes. One without a length of its own has the `bytes` of the modulus.
 * One with a length may have leading zeros, within CTP_BIGNUM_MAX_BYTES. Outputs may overlap
 * inputs. Public: n, e, every length, the bit lengths of the primes, and the status. A seed is 32
 * fresh, secret, random bytes. Keys are only read, so threads may share them.
 */
#ifndef CTPERF_RSA_H
#define CTPERF_RSA_H

#include <ctperf/bignum.h>

enum { CTP_RSA_MIN_BITS = 2048, CTP_RSA_MAX_BITS = 4096 };

/* Unless the status is CTP_RSA_OK, no output has been written. */
typedef enum {
    CTP_RSA_OK,
    CTP_RSA_TOO_LONG,            /* a length exceeds CTP_BIGNUM_MAX_BYTES */
    CTP_RSA_MODULUS_SIZE,        /* n has too few or too many bits */
    CTP_RSA_MODULUS_EVEN,        /* n, or one of the primes */
    CTP_RSA_PRIME_SIZE,          /* a prime is 1, or the size asked for is out of range */
    CTP_RSA_PRIMES_NOT_COPRIME,  /* as when p = q */
    CTP_RSA_EXPONENT_INVALID,    /* e is even or 1 */
    CTP_RSA_EXPONENT_NO_INVERSE, /* e shares a factor with p - 1 or q - 1 */
    CTP_RSA_EXPONENT_MISMATCH,   /* d does not undo e */
    CTP_RSA_NOT_FACTORED,        /* d undoes e, yet n did not split */
    CTP_RSA_OUT_OF_RANGE,        /* an input is not below n */
    CTP_RSA_FAULT,               /* the result failed its check and was withheld */
    CTP_RSA_MESSAGE_NOT_COPRIME, /* the drafts' "invalid input" */
    CTP_RSA_BLIND_NOT_COPRIME,   /* their "blinding error" */
    CTP_RSA_BLIND_OUT_OF_RANGE,  /* r is 0 or not below n: draw another */
    CTP_RSA_NOT_PRIME,
    CTP_RSA_NOT_SAFE_PRIME,       /* p is prime, but (p - 1) / 2 is not */
    CTP_RSA_TRY_AGAIN,            /* this step of a search found nothing */
    CTP_RSA_PRIMES_LOPSIDED,      /* their sizes differ by more than a sixteenth of their sum */
    CTP_RSA_PRIMES_CLOSE,         /* |p - q| < 2^(bits / 2 - 100) */
    CTP_RSA_MODULUS_SMALL_FACTOR, /* a prime below 2^17 divides n */
    CTP_RSA_MODULUS_POWER,        /* n is a square, a cube or a higher power */
    CTP_RSA_MODULUS_PRIME         /* 2^(n - 1) = 1 modulo n */
} ctp_rsa_status;

typedef struct {
    size_t bits, bytes;
    uint8_t n[512]; /* the first `bytes` */
} ctp_rsa_public_key;

/* A private key without its exponents, which may vary with metadata. Secret: wipe it after use. */
typedef struct {
    ctp_rsa_public_key public_key;
    size_t p_bits, q_bits;
    uint8_t p[512], q[512], q_inverse[512]; /* padded in front with zeros; 1/q modulo p */
} ctp_rsa_key;

/* 1/e modulo p - 1 and q - 1, padded likewise. Secret: wipe it after use. */
typedef struct {
    uint8_t dp[512], dq[512];
} ctp_rsa_exponents;

/* Keys. */

/* Refuses a modulus that is prime, a perfect power, or has a small factor. That costs about one
 * power with an exponent as long as n, so load a key once. */
ctp_rsa_status ctp_rsa_public_key_from_bytes(ctp_rsa_public_key *key, const uint8_t *n,
                                             size_t length);

/* The primes may come in either order, and must be neither lopsided nor close together. They are
 * not tested for primality. */
ctp_rsa_status ctp_rsa_key_from_primes(ctp_rsa_key *key, const uint8_t *p, size_t p_length,
                                       const uint8_t *q, size_t q_length);

/* Recover the primes, with p > q. Reveals how many bases it tried: two on average. */
ctp_rsa_status ctp_rsa_key_from_exponents(ctp_rsa_key *key, const ctp_rsa_public_key *public_key,
                                          const uint8_t *e, size_t e_length, const uint8_t *d,
                                          size_t d_length, const uint8_t seed[32],
                                          ctp_bignum_scratch *scratch);

/* The private exponents for e: a key's own, or one derived from metadata. */
ctp_rsa_status ctp_rsa_derive(ctp_rsa_exponents *exponents, const ctp_rsa_key *key,
                              const uint8_t *e, size_t e_length);

/* Whether d is dp modulo p - 1 and dq modulo q - 1. */
ctp_rsa_status ctp_rsa_check_exponent(const ctp_rsa_key *key, const ctp_rsa_exponents *exponents,
                                      const uint8_t *d, size_t d_length);

/* Operations. */

/* out = in^d mod n, released only if out^e = in. Where e comes from metadata, derive it afresh for
 * this call rather than reuse the copy that ctp_rsa_derive saw. A seed turns on base blinding;
 * NULL leaves it off. Secret: the key, the exponents, in and out. */
ctp_rsa_status ctp_rsa_private(uint8_t *out, const uint8_t *in, const ctp_rsa_key *key,
                               const ctp_rsa_exponents *exponents, const uint8_t *e,
                               size_t e_length, const uint8_t *seed, ctp_bignum_scratch *scratch);

/* out = in^e mod n. The time depends on e. */
ctp_rsa_status ctp_rsa_public_vartime(uint8_t *out, const uint8_t *in,
                                      const ctp_rsa_public_key *key, const uint8_t *e,
                                      size_t e_length, ctp_bignum_scratch *scratch);

/* blinded = message r^e and inverse = 1/r, modulo n. Draw r as `bits` random bits, again for as
 * long as it is out of range. Secret: message, r and inverse. */
ctp_rsa_status ctp_rsa_blind(uint8_t *blinded, uint8_t *inverse, const uint8_t *message,
                             const uint8_t *r, const ctp_rsa_public_key *key, const uint8_t *e,
                             size_t e_length, ctp_bignum_scratch *scratch);

/* signature = blind_signature inverse mod n, not yet verified. Secret: all three. */
ctp_rsa_status ctp_rsa_unblind(uint8_t *signature, const uint8_t *blind_signature,
                               const uint8_t *inverse, const ctp_rsa_public_key *key);

/* Primes. */

/* Miller and Rabin's test, on p and, if `safe`, on (p - 1) / 2. Any composite passes with
 * probability at most 4^-rounds. At least one round is run. Secret: p, if it passes. */
ctp_rsa_status ctp_rsa_test_prime(const uint8_t *p, size_t length, int safe, unsigned rounds,
                                  const uint8_t seed[32], ctp_bignum_scratch *scratch);

/* One short step of a search: sieve candidates until one is left, and test it. Call it with a new
 * seed for as long as it returns CTP_RSA_TRY_AGAIN. The prime has `bits` bits, from 64 to 2048, in
 * (bits + 7) / 8 bytes. Its two top bits are set, so the sizes of two such primes add up exactly.
 * p - 1 is coprime to e. Secret: the seed and the prime, but not the candidates that fail. */
ctp_rsa_status ctp_rsa_search_prime(uint8_t *prime, size_t bits, int safe, const uint8_t *e,
                                    size_t e_length, const uint8_t seed[32],
                                    ctp_bignum_scratch *scratch);

#endif
