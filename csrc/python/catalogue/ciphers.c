/* Catalogue entries for AES, Salsa20, UMAC and XOR. entry.h explains what an entry is. */
/* The lengths are chosen to reach every loop and tail of every implementation. */
#include "entry.h"

#include <ctperf/aes.h>
#include <ctperf/salsa20.h>
#include <ctperf/umac.h>
#include <ctperf/xor.h>

#include <string.h>

enum { BULK = 16384, AES128_KEY_BYTES = 11 * 16 };
enum { UMAC_KEY_BYTES = offsetof(ctp_umac_key, nonce_key) + AES128_KEY_BYTES };

/* secret: the key and the block. */
ENTRY(aes128_block) {
    ctp_aes_key key;
    ctp_aes_expand(&key, secret, 16);
    ctp_aes_encrypt(out, &key, secret + 16, 1);
}

/* secret: the key. out: its round keys. */
ENTRY(aes128_expand) {
    ctp_aes_key key;
    ctp_aes_expand(&key, secret, 16);
    memcpy(out, key.round_keys, AES128_KEY_BYTES);
}

/* secret: 32 bytes that start each key, and 19 blocks. */
ENTRY(aes_blocks) {
    ctp_aes_key key;
    ctp_aes_expand(&key, secret, 24);
    ctp_aes_encrypt(out, &key, secret + 32, 19);
    ctp_aes_expand(&key, secret, 32);
    ctp_aes_decrypt(out, &key, out, 19);
}

/* secret: a key of 32 bytes, and 400 of data. public_input: the counter. */
ENTRY(aes_ctr) {
    ctp_aes_key key;
    ctp_aes_ctr context;
    ctp_aes_expand(&key, secret, 32);
    ctp_aes_ctr_init(&context, &key, public_input);
    ctp_aes_ctr_update(&context, out, secret + 32, 5);
    ctp_aes_ctr_update(&context, out + 5, secret + 37, 395);
}

/* public_input: the data, the counter, the round keys. */
ENTRY(aes128ctr_16k) {
    ctp_aes_key key;
    ctp_aes_ctr context;
    key.rounds = 10;
    memcpy(key.round_keys, public_input + BULK + 16, AES128_KEY_BYTES);
    ctp_aes_ctr_init(&context, &key, public_input + BULK);
    ctp_aes_ctr_update(&context, out, public_input, BULK);
}

/* secret: a key of 32 bytes, and 1300 of data. public_input: the nonce. */
ENTRY(salsa20) {
    ctp_salsa20 context;
    ctp_salsa20_init(&context, secret, 32, public_input, 0);
    ctp_salsa20_update(&context, out, secret + 32, 5);
    ctp_salsa20_update(&context, out + 5, secret + 37, 1295);
}

/* public_input: the data, the key, and 32 bytes that start with the nonce. */
ENTRY(salsa20_16k) {
    ctp_salsa20 context;
    ctp_salsa20_init(&context, public_input + BULK, 32, public_input + BULK + 32, 0);
    ctp_salsa20_update(&context, out, public_input, BULK);
}

/* secret: the key. out: its expansion. */
ENTRY(umac_expand) {
    ctp_umac_key key;
    ctp_umac_expand(&key, secret, 16);
    memcpy(out, &key, UMAC_KEY_BYTES);
}

static void start_umac128(ctp_umac *context, ctp_umac_key *key, const uint8_t *expansion) {
    memcpy(key, expansion, UMAC_KEY_BYTES);
    key->nonce_key.rounds = 10;
    key->tag_bytes = 16;
    key->nonce_bytes = 0;
    ctp_umac_init(context, key);
}

/* secret: an expanded key, and 2100 bytes. public_input: the nonce.
 * out: their tag; 1 if that is the tag of their first 3 too; and a tag after a skip of 16 MiB. */
ENTRY(umac) {
    const uint8_t *const data = secret + UMAC_KEY_BYTES;
    ctp_umac_key key;
    ctp_umac context;
    start_umac128(&context, &key, secret);
    ctp_umac_update(&context, data, 3);
    ctp_umac brief = context, first = context, skipped = context;
    ctp_umac_update(&context, data + 3, 2097);
    ctp_umac_final(&context, out, public_input, 8);
    out[16] = (uint8_t)ctp_umac_verify(&brief, out, public_input, 8);
    key.nonce_bytes = 0; /* a key's first nonce takes another path */
    out[16] &= (uint8_t)ctp_umac_verify(&first, out, public_input, 8);
    skipped.chunks = 1 << 14;
    ctp_umac_update(&skipped, data + 3, 2097);
    ctp_umac_final(&skipped, out + 17, public_input, 8);
}

/* public_input: the data, 16 bytes that start with the nonce, an expanded key. */
ENTRY(umac128_16k) {
    ctp_umac_key key;
    ctp_umac context;
    start_umac128(&context, &key, public_input + BULK + 16);
    ctp_umac_update(&context, public_input, BULK);
    ctp_umac_final(&context, out, public_input + BULK, 8);
}

/* secret: twice 301 bytes. */
ENTRY(xor_blocks) {
    ctp_xor(out, secret, secret + 301, 301);
}

/* public_input: twice 16 KiB. */
ENTRY(xor_16k) {
    ctp_xor(out, public_input, public_input + BULK, BULK);
}
