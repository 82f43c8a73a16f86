/* expand_message_xmd and expand_message_xof of RFC 9380. <ctperf/expand.h> has the contracts. */
#include <ctperf/expand.h>
#include <ctperf/wipe.h>
#include <string.h>

enum { LONGEST_TAG = 255, LONGEST_OUTPUT = 65535, MOST_BLOCKS = 255 };

/* Returns the tag, or its hash. A SHAKE's digest has the 2k bits that the RFC asks for. */
static const uint8_t *shorten(uint8_t hashed_tag[CTP_HASH_MAX_DIGEST_BYTES], const ctp_hash *hash,
                              const uint8_t *tag, size_t *tag_length) {
    static const uint8_t prefix[] = "H2C-OVERSIZE-DST-";
    if (*tag_length <= LONGEST_TAG) {
        return tag;
    }
    ctp_hash_context context;
    ctp_hash_init(&context, hash);
    ctp_hash_update(&context, prefix, sizeof prefix - 1);
    ctp_hash_update(&context, tag, *tag_length);
    ctp_hash_final(&context, hashed_tag);
    *tag_length = hash->digest_bytes;
    return hashed_tag;
}

static void absorb_byte(ctp_hash_context *context, size_t value) {
    const uint8_t byte = (uint8_t)value;
    ctp_hash_update(context, &byte, 1);
}

static void absorb_request(ctp_hash_context *context, const uint8_t *message, size_t message_length,
                           size_t length) {
    const uint8_t big_endian[2] = {(uint8_t)(length >> 8), (uint8_t)length};
    ctp_hash_update(context, message, message_length);
    ctp_hash_update(context, big_endian, sizeof big_endian);
}

static void absorb_tag(ctp_hash_context *context, const uint8_t *tag, size_t tag_length) {
    ctp_hash_update(context, tag, tag_length);
    absorb_byte(context, tag_length);
}

int ctp_expand_message_xmd(uint8_t *out, size_t length, const ctp_hash *hash,
                           const uint8_t *message, size_t message_length, const uint8_t *tag,
                           size_t tag_length) {
    static const uint8_t zeros[CTP_HASH_MAX_BLOCK_BYTES] = {0};
    const size_t size = hash->digest_bytes;
    if (length > MOST_BLOCKS * size) {
        return 0;
    }
    uint8_t hashed_tag[CTP_HASH_MAX_DIGEST_BYTES];
    tag = shorten(hashed_tag, hash, tag, &tag_length);

    uint8_t seed[CTP_HASH_MAX_DIGEST_BYTES]; /* b_0 */
    ctp_hash_context context;
    ctp_hash_init(&context, hash);
    ctp_hash_update(&context, zeros, hash->block_bytes);
    absorb_request(&context, message, message_length, length);
    absorb_byte(&context, 0);
    absorb_tag(&context, tag, tag_length);
    ctp_hash_final(&context, seed);

    uint8_t block[CTP_HASH_MAX_DIGEST_BYTES] = {0};
    for (size_t index = 1, done = 0; done < length; index++, done += size) {
        for (size_t i = 0; i < size; i++) {
            block[i] ^= seed[i];
        }
        ctp_hash_init(&context, hash);
        ctp_hash_update(&context, block, size);
        absorb_byte(&context, index);
        absorb_tag(&context, tag, tag_length);
        ctp_hash_final(&context, block);
        memcpy(out + done, block, length - done < size ? length - done : size);
    }
    ctp_wipe(seed, sizeof seed);
    ctp_wipe(block, sizeof block);
    return 1;
}

int ctp_expand_message_xof(uint8_t *out, size_t length, const ctp_hash *shake,
                           const uint8_t *message, size_t message_length, const uint8_t *tag,
                           size_t tag_length) {
    if (length > LONGEST_OUTPUT) {
        return 0;
    }
    uint8_t hashed_tag[CTP_HASH_MAX_DIGEST_BYTES];
    tag = shorten(hashed_tag, shake, tag, &tag_length);

    ctp_hash_context context;
    ctp_hash_init(&context, shake);
    absorb_request(&context, message, message_length, length);
    absorb_tag(&context, tag, tag_length);
    ctp_shake_squeeze(&context, out, length);
    ctp_wipe(&context, sizeof context);
    return 1;
}
