/* Ed25519, Ed25519ctx and Ed25519ph (RFC 8032).
 *
 * Verification accepts exactly when S < l, both R and A are canonical encodings of curve points,
 * [8]A is not the identity, and [8][S]B = [8]R + [8][k]A. Single and batch verification therefore
 * agree.
 */
#ifndef CTPERF_ED25519_H
#define CTPERF_ED25519_H

#include <stddef.h>
#include <stdint.h>

/* An expanded key. The scalar and the prefix are secret: wipe it after use. */
typedef struct {
    uint8_t scalar[32];
    uint8_t prefix[32];
    uint8_t public_key[32];
} ctp_ed25519_key;

/* Selects Ed25519ctx or Ed25519ph. Pass NULL in its place for plain Ed25519. With Ed25519ph, the
 * message given to the functions below is the SHA-512 digest of the real one. */
typedef struct {
    const uint8_t *context;
    uint8_t context_length;
    uint8_t prehashed; /* 1 for Ed25519ph, 0 for Ed25519ctx */
} ctp_ed25519_domain;

typedef struct {
    const uint8_t *signature;  /* 64 bytes */
    const uint8_t *public_key; /* 32 bytes */
    const uint8_t *message;
    size_t message_length;
} ctp_ed25519_signed_message;

/* Secret: seed. */
void ctp_ed25519_expand(ctp_ed25519_key *key, const uint8_t seed[32]);

/* The message is read twice and must not change in between: that would reveal the key.
 * Secret: the key and the message, but not its length. Overlap: free. */
void ctp_ed25519_sign(uint8_t signature[64], const ctp_ed25519_key *key,
                      const ctp_ed25519_domain *domain, const uint8_t *message, size_t length);

/* 1 if the bytes are the canonical encoding of a curve point. */
int ctp_ed25519_is_point_vartime(const uint8_t encoding[32]);

/* Given such an encoding, 1 if the point has order 1, 2, 4 or 8. Anyone can sign under that key. */
int ctp_ed25519_has_small_order_vartime(const uint8_t encoding[32]);

/* 1 if the signature is valid. */
int ctp_ed25519_verify_vartime(const uint8_t signature[64], const uint8_t public_key[32],
                               const ctp_ed25519_domain *domain, const uint8_t *message,
                               size_t length);

/* The scratch space that a batch of this size needs. It stops growing at 64 signatures. */
size_t ctp_ed25519_batch_scratch_bytes(size_t count);

/* 1 if every signature is valid; an invalid batch passes with probability about 2^-128.
 * The entropy must be fresh random bytes. The scratch space must be aligned to 8 bytes. */
int ctp_ed25519_verify_batch_vartime(const ctp_ed25519_signed_message *batch, size_t count,
                                     const ctp_ed25519_domain *domain, const uint8_t entropy[32],
                                     void *scratch);

/* The same two by the literal rule of RFC 8032, which allows a public key of small order. */
int ctp_ed25519_verify_any_order_vartime(const uint8_t signature[64], const uint8_t public_key[32],
                                         const ctp_ed25519_domain *domain, const uint8_t *message,
                                         size_t length);
int ctp_ed25519_verify_batch_any_order_vartime(const ctp_ed25519_signed_message *batch,
                                               size_t count, const ctp_ed25519_domain *domain,
                                               const uint8_t entropy[32], void *scratch);

#endif
