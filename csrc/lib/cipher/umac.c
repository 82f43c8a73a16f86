/* UMAC (RFC 4418). Layer 1 (NH) hashes each chunk of the message to 64 bits, layer 2 evaluates a
 * polynomial with those as coefficients, and layer 3 hashes the result to 32 bits. The tag is that,
 * XORed with AES of the nonce. */
#include "cipher/kernels.h"
#include "cipher/umac_layers.h"
#include "common/stack.h"

#include <ctperf/declassify.h>
#include <ctperf/umac.h>
#include <string.h>

enum { GROUP_BYTES = 32, CHUNK_BYTES = 1024, NARROW_CHUNKS = 1 << 14 };

static size_t streams_of(const ctp_umac_key *key) {
    return key->tag_bytes >> 2;
}

/* The RFC's KDF. */
static void derive(void *out, size_t length, const ctp_aes_key *master, uint8_t index) {
    const uint8_t counter[16] = {[7] = index, [15] = 1};
    ctp_aes_ctr context;
    ctp_aes_ctr_init(&context, master, counter);
    memset(out, 0, length);
    ctp_aes_ctr_update(&context, out, out, length);
}

static void load_polynomial_key(uint32_t *limbs, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        limbs[count - 1 - i] = load_be32(bytes + 4 * i) & 0x01ffffff;
    }
}

/* A shorter tag's keys begin a longer one's, so all four streams are always derived. */
CTP_OUT_OF_LINE void expand(ctp_umac_key *key, const uint8_t bytes[16]) {
    ctp_aes_key master;
    uint8_t derived[4 * 24];
    ctp_aes_expand(&master, bytes, 16);
    derive(derived, 16, &master, 0);
    ctp_aes_expand(&key->nonce_key, derived, 16);
    derive(key->layer1, sizeof key->layer1, &master, 1);
    derive(derived, sizeof derived, &master, 2);
    derive(key->layer3, sizeof key->layer3, &master, 3);
    derive(key->layer3_pad, sizeof key->layer3_pad, &master, 4);
    for (size_t i = 0; i < sizeof key->layer1 / 4; i++) {
        key->layer1[i] = load_be32((const uint8_t *)&key->layer1[i]);
    }
    for (size_t s = 0; s < 4; s++) {
        load_polynomial_key(key->layer2_narrow[s], derived + 24 * s, NARROW);
        load_polynomial_key(key->layer2_wide[s], derived + 24 * s + 8, WIDE);
        for (size_t i = 0; i < 8; i++) {
            key->layer3[s][i] = reduce36(load_be64((const uint8_t *)&key->layer3[s][i]));
        }
    }
}

int ctp_umac_expand(ctp_umac_key *key, const uint8_t bytes[16], size_t tag_bytes) {
    if (tag_bytes == 0 || tag_bytes > 16 || (tag_bytes & 3) != 0) {
        return 0;
    }
    key->tag_bytes = (uint8_t)tag_bytes;
    key->nonce_bytes = 0;
    expand(key, bytes);
    ctp_wipe_kernel();
    return 1;
}

void ctp_umac_init(ctp_umac *context, ctp_umac_key *key) {
    *context = (ctp_umac){.key = key, .layer2 = {{1}, {1}, {1}, {1}}};
}

static void nh_portable(uint64_t sums[4], size_t streams, const uint32_t *key, const uint8_t *data,
                        size_t length) {
    for (size_t s = 0; s < streams; s++) {
        const uint32_t *words = key + 4 * s;
        uint64_t sum = sums[s];
        for (size_t at = 0; at < length; at += GROUP_BYTES, words += 8) {
            CTP_UNROLL(4)
            for (size_t i = 0; i < 4; i++) {
                const uint32_t a = load_le32(data + at + 4 * i) + words[i];
                const uint32_t b = load_le32(data + at + 4 * i + 16) + words[i + 4];
                sum += (uint64_t)a * b;
            }
        }
        sums[s] = sum;
    }
}

/* Whole groups, which start at this position of the chunk. */
static void hash_groups(ctp_umac *context, size_t position, const uint8_t *data, size_t length) {
    const ctp_umac_key *const key = context->key;
    nh_kernel *const nh = WIDEST(ctp_nh, nh_portable);
    nh(context->sums, streams_of(key), key->layer1 + (position >> 2), data, length);
}

static void absorb_wide(ctp_umac *context, size_t s, uint64_t high, uint64_t low) {
    const uint32_t word[WIDE] = {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high,
                                 (uint32_t)(high >> 32)};
    absorb_word(context->layer2[s], context->key->layer2_wide[s], word, WIDE);
}

/* Give layer 2 the result of this chunk. After 16 MiB, the narrow polynomial becomes the first word
 * of a wide one, which takes chunks in pairs. */
static void end_chunk(ctp_umac *context) {
    for (size_t s = 0; s < streams_of(context->key); s++) {
        const uint64_t sum = context->sums[s] + 8 * context->chunk_bytes;
        uint32_t *const y = context->layer2[s];
        if (context->chunks < NARROW_CHUNKS) {
            const uint32_t word[NARROW] = {(uint32_t)sum, (uint32_t)(sum >> 32)};
            absorb_word(y, context->key->layer2_narrow[s], word, NARROW);
        } else if (context->chunks & 1) {
            absorb_wide(context, s, context->halves[s], sum);
        } else {
            context->halves[s] = sum;
        }
        if (context->chunks == NARROW_CHUNKS) {
            finish_polynomial(y, NARROW);
            const uint64_t narrow = (uint64_t)y[1] << 32 | y[0];
            y[0] = 1, y[1] = 0;
            absorb_wide(context, s, 0, narrow);
        }
    }
    memset(context->sums, 0, sizeof context->sums);
    context->chunk_bytes = 0;
    context->chunks++;
}

/* A full chunk stays open until more follows, since a message of one chunk skips layer 2. */
CTP_OUT_OF_LINE void update(ctp_umac *context, const uint8_t *data, size_t length) {
    while (length > 0) {
        if (context->chunk_bytes == CHUNK_BYTES) {
            end_chunk(context);
        }
        const size_t position = context->chunk_bytes, waiting = position & (GROUP_BYTES - 1);
        const int direct = waiting == 0 && length >= GROUP_BYTES;
        const size_t room = direct ? CHUNK_BYTES - position : GROUP_BYTES - waiting;
        size_t taken = length < room ? length : room;
        if (direct) {
            taken &= ~(size_t)(GROUP_BYTES - 1);
            hash_groups(context, position, data, taken);
        } else {
            memcpy(context->group + waiting, data, taken);
            if (taken == room) {
                hash_groups(context, position - waiting, context->group, GROUP_BYTES);
            }
        }
        context->chunk_bytes += taken;
        data += taken;
        length -= taken;
    }
}

void ctp_umac_update(ctp_umac *context, const uint8_t *data, size_t length) {
    update(context, data, length);
    ctp_wipe_frame();
}

/* Leave the input of layer 3 in context->layer2. */
static void end_message(ctp_umac *context) {
    const size_t position = context->chunk_bytes, waiting = position & (GROUP_BYTES - 1);
    if (waiting > 0 || position == 0) {
        memset(context->group + waiting, 0, GROUP_BYTES - waiting);
        hash_groups(context, position - waiting, context->group, GROUP_BYTES);
    }
    if (context->chunks > 0) {
        end_chunk(context);
    }
    const uint64_t end_mark = (uint64_t)1 << 63;
    for (size_t s = 0; s < streams_of(context->key); s++) {
        uint32_t *const y = context->layer2[s];
        if (context->chunks == 0) {
            const uint64_t sum = context->sums[s] + 8 * position;
            y[0] = (uint32_t)sum, y[1] = (uint32_t)(sum >> 32);
        } else if (context->chunks <= NARROW_CHUNKS) {
            finish_polynomial(y, NARROW);
        } else {
            const uint64_t odd = context->chunks & 1;
            absorb_wide(context, s, odd ? context->halves[s] : end_mark, odd ? end_mark : 0);
            finish_polynomial(y, WIDE);
        }
    }
}

/* Two or four short tags share a block of AES, and the nonce's lowest bits choose among them. */
CTP_OUT_OF_LINE void finish(ctp_umac *context, uint8_t *tag, const uint8_t *nonce,
                            size_t nonce_length) {
    const ctp_umac_key *const key = context->key;
    const uint8_t choices = key->tag_bytes == 4 ? 3 : key->tag_bytes == 8 ? 1 : 0;
    const size_t choice = nonce[nonce_length - 1] & choices;
    uint8_t pad[16] = {0};
    memcpy(pad, nonce, nonce_length);
    pad[nonce_length - 1] ^= (uint8_t)choice;
    ctp_aes_encrypt(pad, &key->nonce_key, pad, 1);
    end_message(context);
    for (size_t s = 0; s < streams_of(key); s++) {
        const uint32_t mask =
            load_be32(key->layer3_pad + 4 * s) ^ load_be32(pad + choice * key->tag_bytes + 4 * s);
        store_be32(tag + 4 * s, inner_product(key->layer3[s], context->layer2[s]) ^ mask);
    }
}

static void finish_and_wipe(ctp_umac *context, uint8_t *tag, const uint8_t *nonce, size_t length) {
    finish(context, tag, nonce, length);
    ctp_wipe(context, sizeof *context);
    ctp_wipe_kernel();
}

static int is_nonce_length(size_t length) {
    return length >= 1 && length <= 16;
}

static uint32_t first_nonce_length(const ctp_umac_key *key) {
    return __atomic_load_n(&key->nonce_bytes, __ATOMIC_RELAXED);
}

/* Record the length unless the key has one. Returns whether the two now agree. */
static int keep_nonce_length(ctp_umac_key *key, size_t length) {
    uint32_t first = first_nonce_length(key);
    return (first == 0 && __atomic_compare_exchange_n(&key->nonce_bytes, &first, (uint32_t)length,
                                                      0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) ||
           first == length;
}

int ctp_umac_final(ctp_umac *context, uint8_t *tag, const uint8_t *nonce, size_t nonce_length) {
    if (!is_nonce_length(nonce_length) || !keep_nonce_length(context->key, nonce_length)) {
        return 0;
    }
    finish_and_wipe(context, tag, nonce, nonce_length);
    return 1;
}

int ctp_umac_verify(ctp_umac *context, const uint8_t *tag, const uint8_t *nonce,
                    size_t nonce_length) {
    ctp_umac_key *const key = context->key;
    const size_t tag_bytes = key->tag_bytes, first = first_nonce_length(key);
    if (!is_nonce_length(nonce_length) || (first != 0 && first != nonce_length)) {
        return 0;
    }
    uint8_t right[16] = {0};
    finish_and_wipe(context, right, nonce, nonce_length);
    uint32_t differences = 0;
    for (size_t i = 0; i < tag_bytes; i++) {
        differences |= right[i] ^ tag[i];
        CTP_BARRIER(uint32_t, differences);
    }
    ctp_wipe(right, sizeof right);
    int valid = (int)((differences - 1) >> 31);
    if (first != 0) {
        return valid;
    }
    /* A forgery must not choose the length: it could lock out every honest message. */
    CTPERF_DECLASSIFY(&valid, sizeof valid);
    return valid && keep_nonce_length(key, nonce_length);
}
