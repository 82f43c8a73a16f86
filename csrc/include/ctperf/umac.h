/* UMAC-32, UMAC-64, UMAC-96 and UMAC-128 (RFC 4418). A nonce must never serve two messages.
 *
 * The RFC pads a nonce with zeros, so 01 and 0100 would be one nonce. An expanded key therefore
 * keeps the length of the first nonce that makes a tag or verifies one, and refuses any other.
 * That record is atomic: threads may share a key.
 *
 * Secret: the key, the data and the tag. Lengths and the nonce are public.
 * The caller wipes a key when it is done with it. The members of both types are private.
 */
#ifndef CTPERF_UMAC_H
#define CTPERF_UMAC_H

#include <ctperf/aes.h>

/* Each four bytes of a tag come from a stream of three layers of hashing. */
typedef struct {
    uint64_t layer3[4][8];
    uint32_t layer1[268]; /* stream i starts at word 4i */
    uint32_t layer2_narrow[4][2], layer2_wide[4][4];
    uint8_t layer3_pad[16];
    ctp_aes_key nonce_key;
    uint8_t tag_bytes;
    uint32_t nonce_bytes; /* 0 before the first nonce */
} ctp_umac_key;

/* Returns 0, and writes nothing, unless the tag's length is 4, 8, 12 or 16. */
int ctp_umac_expand(ctp_umac_key *key, const uint8_t bytes[16], size_t tag_bytes);

/* The state of one message. Copy it to authenticate two messages with a common start. */
typedef struct {
    ctp_umac_key *key;
    uint64_t chunks;    /* how many layer 2 has taken */
    uint64_t sums[4];   /* layer 1 of this chunk */
    uint64_t halves[4]; /* of the next wide word of layer 2 */
    uint32_t layer2[4][4];
    size_t chunk_bytes; /* those after the last whole group wait in group */
    uint8_t group[32];
} ctp_umac;

/* The key must outlive the context. */
void ctp_umac_init(ctp_umac *context, ctp_umac_key *key);
void ctp_umac_update(ctp_umac *context, const uint8_t *data, size_t length);

/* Write the tag and wipe the context. Returns 0, and changes nothing, unless the nonce has 1 to 16
 * bytes and is as long as the key's first. */
int ctp_umac_final(ctp_umac *context, uint8_t *tag, const uint8_t *nonce, size_t nonce_length);

/* The same, but compare with a tag of the key's length: 1 if it is right, and otherwise 0.
 * That verdict is public until the key has had its first nonce. */
int ctp_umac_verify(ctp_umac *context, const uint8_t *tag, const uint8_t *nonce,
                    size_t nonce_length);

#endif
