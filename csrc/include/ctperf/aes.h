/* AES (FIPS 197), as a block cipher and in counter mode (SP 800-38A). Neither authenticates.
 *
 * Secret:  keys and data. Lengths and counters are public.
 * Overlap: out is either in, or apart from it.
 * The caller wipes a key or a context when it is done with it. Their members are private.
 */
#ifndef CTPERF_AES_H
#define CTPERF_AES_H

#include <stddef.h>
#include <stdint.h>

enum { CTP_AES_BLOCK_BYTES = 16 };

/* An expanded key. The same one encrypts and decrypts, on every back end. */
typedef struct {
    uint8_t round_keys[15][16];
    uint8_t rounds;
} ctp_aes_key;

/* Returns 0, and writes nothing, unless the length is 16, 24 or 32. */
int ctp_aes_expand(ctp_aes_key *key, const uint8_t *bytes, size_t length);

/* Encrypt or decrypt `count` blocks independently (ECB). */
void ctp_aes_encrypt(uint8_t *out, const ctp_aes_key *key, const uint8_t *in, size_t count);
void ctp_aes_decrypt(uint8_t *out, const ctp_aes_key *key, const uint8_t *in, size_t count);

typedef struct {
    ctp_aes_key key;
    uint8_t counter[16];
    uint8_t spare[16], spare_bytes; /* the end of the last block of key stream */
} ctp_aes_ctr;

/* The counter is the whole block, as a big-endian integer that wraps to zero. */
void ctp_aes_ctr_init(ctp_aes_ctr *context, const ctp_aes_key *key, const uint8_t counter[16]);

/* XOR the next bytes of the key stream into the data. */
void ctp_aes_ctr_update(ctp_aes_ctr *context, uint8_t *out, const uint8_t *in, size_t length);

#endif
