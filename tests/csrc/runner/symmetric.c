/* The runner's operations for hashes, ciphers and UMAC. An input `piece` says how many bytes to
 * give at a time, or 0 for all. A refusal leaves the output unwritten. */
#include <ctperf/aes.h>
#include <ctperf/hash.h>
#include <ctperf/salsa20.h>
#include <ctperf/umac.h>
#include <ctperf/xor.h>

#include <stdlib.h>
#include <string.h>

#include "check.h"

static uint64_t number(bytes big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < big_endian.length; i++)
        value = value << 8 | big_endian.data[i];
    return value;
}

static size_t next_piece(bytes piece, size_t left) {
    const uint64_t most = number(piece);
    return most > 0 && most < left ? (size_t)most : left;
}

#define EACH_PIECE(piece, total)                                                                   \
    for (size_t at = 0, size; (size = next_piece(piece, (total) - at)) > 0; at += size)

static const struct {
    const char *name;
    const ctp_hash *hash;
} HASHES[] = {
    {"sha1", &ctp_hash_sha1},
    {"sha224", &ctp_hash_sha224},
    {"sha256", &ctp_hash_sha256},
    {"sha384", &ctp_hash_sha384},
    {"sha512", &ctp_hash_sha512},
    {"sha512_224", &ctp_hash_sha512_224},
    {"sha512_256", &ctp_hash_sha512_256},
    {"sha3_224", &ctp_hash_sha3_224},
    {"sha3_256", &ctp_hash_sha3_256},
    {"sha3_384", &ctp_hash_sha3_384},
    {"sha3_512", &ctp_hash_sha3_512},
    {"shake_128", &ctp_hash_shake128},
    {"shake_256", &ctp_hash_shake256},
};

/* in: name, piece, message. */
static void hash(uint8_t *out, const bytes *in) {
    for (size_t i = 0; i < sizeof HASHES / sizeof HASHES[0]; i++) {
        const char *const name = HASHES[i].name;
        if (strlen(name) != in[0].length || memcmp(name, in[0].data, in[0].length) != 0)
            continue;
        ctp_hash_context context;
        ctp_hash_init(&context, HASHES[i].hash);
        EACH_PIECE(in[1], in[2].length) {
            ctp_hash_update(&context, in[2].data + at, size);
        }
        if (strncmp(name, "shake", 5) == 0) {
            EACH_PIECE(in[1], expected_length()) {
                ctp_shake_squeeze(&context, out + at, size);
            }
        } else if (expected_length() == HASHES[i].hash->digest_bytes) {
            ctp_hash_final(&context, out);
        }
    }
}

/* in: key, blocks. */
static void aes_encrypt(uint8_t *out, const bytes *in) {
    ctp_aes_key key;
    if (in[1].length == expected_length() && ctp_aes_expand(&key, in[0].data, in[0].length))
        ctp_aes_encrypt(out, &key, in[1].data, in[1].length / 16);
}

/* The same, in place. */
static void aes_decrypt(uint8_t *out, const bytes *in) {
    ctp_aes_key key;
    if (in[1].length == expected_length() && ctp_aes_expand(&key, in[0].data, in[0].length))
        ctp_aes_decrypt(out, &key, memcpy(out, in[1].data, in[1].length), in[1].length / 16);
}

/* in: key, counter, piece, data. */
static void aes_ctr(uint8_t *out, const bytes *in) {
    ctp_aes_key key;
    ctp_aes_ctr context;
    if (in[3].length != expected_length() || !ctp_aes_expand(&key, in[0].data, in[0].length))
        return;
    ctp_aes_ctr_init(&context, &key, in[1].data);
    EACH_PIECE(in[2], in[3].length) {
        ctp_aes_ctr_update(&context, out + at, in[3].data + at, size);
    }
}

/* in: key, nonce, counter, piece, data. */
static void salsa20(uint8_t *out, const bytes *in) {
    ctp_salsa20 context;
    if (in[4].length != expected_length() ||
        !ctp_salsa20_init(&context, in[0].data, in[0].length, in[1].data, number(in[2])))
        return;
    EACH_PIECE(in[3], in[4].length) {
        ctp_salsa20_update(&context, out + at, in[4].data + at, size);
    }
}

/* in: key, nonce, length. out: the XOR of all blocks of that much key stream. */
static void salsa20_digest(uint8_t *out, const bytes *in) {
    const size_t length = (size_t)number(in[2]);
    ctp_salsa20 context;
    if (!ctp_salsa20_init(&context, in[0].data, in[0].length, in[1].data, 0))
        return;
    uint8_t *const stream = allocate(length);
    ctp_salsa20_update(&context, stream, stream, length);
    memset(out, 0, 64);
    for (size_t at = 0; at + 64 <= length; at += 64)
        ctp_xor(out, out, stream + at, 64);
    free(stream);
}

/* in: key, nonce, piece, pattern, repeats, suffix. The tag must also verify, and not once changed.
 */
static void umac(uint8_t *out, const bytes *in) {
    ctp_umac_key key;
    if (!ctp_umac_expand(&key, in[0].data, expected_length()))
        return;
    const size_t repeated = in[3].length * (size_t)number(in[4]), length = repeated + in[5].length;
    uint8_t *const message = allocate(length);
    memcpy(message, in[3].data, repeated ? in[3].length : 0);
    for (size_t done = in[3].length; done < repeated; done *= 2)
        memcpy(message + done, message, done < repeated - done ? done : repeated - done);
    memcpy(message + repeated, in[5].data, in[5].length);

    ctp_umac context;
    ctp_umac_init(&context, &key);
    EACH_PIECE(in[2], length) {
        ctp_umac_update(&context, message + at, size);
    }
    free(message);
    ctp_umac honest = context, forged = context;
    ctp_umac_final(&context, out, in[1].data, in[1].length);
    const int accepted = ctp_umac_verify(&honest, out, in[1].data, in[1].length);
    uint8_t *const last = out + expected_length() - 1;
    *last ^= 0x80;
    if (!ctp_umac_verify(&forged, out, in[1].data, in[1].length) && accepted)
        *last ^= 0x80;
}

static void xor_blocks(uint8_t *out, const bytes *in) {
    if (in[0].length == expected_length() && in[1].length == expected_length())
        ctp_xor(out, in[0].data, in[1].data, in[0].length);
}

const operation symmetric_operations[] = {
    {"hash", hash, ANY_LENGTH, {ANY_LENGTH, 4, ANY_LENGTH}, ONCE},
    {"aes_encrypt", aes_encrypt, ANY_LENGTH, {ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"aes_decrypt", aes_decrypt, ANY_LENGTH, {ANY_LENGTH, ANY_LENGTH}, ONCE},
    {"aes_ctr", aes_ctr, ANY_LENGTH, {ANY_LENGTH, 16, 4, ANY_LENGTH}, ONCE},
    {"salsa20", salsa20, ANY_LENGTH, {ANY_LENGTH, 8, 8, 4, ANY_LENGTH}, ONCE},
    {"salsa20_digest", salsa20_digest, 64, {ANY_LENGTH, 8, 4}, ONCE},
    {"umac", umac, ANY_LENGTH, {16, ANY_LENGTH, 4, ANY_LENGTH, 4, ANY_LENGTH}, ONCE},
    {"xor", xor_blocks, ANY_LENGTH, {ANY_LENGTH, ANY_LENGTH}, ONCE},
    {0},
};
