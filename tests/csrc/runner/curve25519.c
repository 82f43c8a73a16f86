/* Each public function on Curve25519, from bytes to bytes. A returned bit is the first byte out. */
#include <ctperf/ed25519.h>
#include <ctperf/f25519.h>
#include <ctperf/ristretto255.h>
#include <ctperf/scalar25519.h>
#include <ctperf/sha512.h>
#include <ctperf/x25519.h>

#include <stdlib.h>
#include <string.h>

#include "check.h"

/* Raw limbs come as the memory of a ctp_f25519 on a little-endian machine. */
enum { LIMBS = sizeof(ctp_f25519) };

static ctp_f25519 limbs(bytes raw) {
    ctp_f25519 element;
    memcpy(&element, raw.data, LIMBS);
    return element;
}

#define FIELD_OPERATION(name, last, ...)                                                           \
    static void f25519_##name(uint8_t *out, const bytes *in) {                                     \
        ctp_f25519 result, operand[2] = {limbs(in[0]), limbs(in[last])};                           \
        ctp_f25519_##name(&result, __VA_ARGS__);                                                   \
        ctp_f25519_to_bytes(out, &result);                                                         \
    }

FIELD_OPERATION(add, 1, &operand[0], &operand[1])
FIELD_OPERATION(sub, 1, &operand[0], &operand[1])
FIELD_OPERATION(mul, 1, &operand[0], &operand[1])
FIELD_OPERATION(neg, 0, &operand[0])
FIELD_OPERATION(inv, 0, &operand[0])
FIELD_OPERATION(sqr, 0, &operand[0])
FIELD_OPERATION(reduce, 0, &operand[0])

static void f25519_to_bytes(uint8_t *out, const bytes *in) {
    ctp_f25519 a = limbs(in[0]);
    ctp_f25519_to_bytes(out, &a);
}

static void f25519_from_bytes(uint8_t *out, const bytes *in) {
    ctp_f25519 a;
    ctp_f25519_from_bytes(&a, in[0].data);
    ctp_f25519_to_bytes(out, &a);
}

static void f25519_sqrt_ratio(uint8_t *out, const bytes *in) {
    ctp_f25519 u, v, root;
    ctp_f25519_from_bytes(&u, in[0].data);
    ctp_f25519_from_bytes(&v, in[1].data);
    out[0] = (uint8_t)ctp_f25519_sqrt_ratio(&root, &u, &v);
    ctp_f25519_to_bytes(out + 1, &root);
}

static void scalar25519_reduce(uint8_t *out, const bytes *in) {
    ctp_scalar25519_reduce(out, in[0].data);
}

static void scalar25519_muladd(uint8_t *out, const bytes *in) {
    ctp_scalar25519_muladd(out, in[0].data, in[1].data, in[2].data);
}

static void scalar25519_inv(uint8_t *out, const bytes *in) {
    ctp_scalar25519_inv(out, in[0].data);
}

/* The fraction is not unique, so give whether it is small enough, and then its value. */
static void scalar25519_split(uint8_t *out, const bytes *in) {
    static const uint8_t zero[32];
    static const uint8_t minus_one[32] = {0xec, 0xd3, 0xf5, 0x5c, 0x1a,       0x63,
                                          0x12, 0x58, 0xd6, 0x9c, 0xf7,       0xa2,
                                          0xde, 0xf9, 0xde, 0x14, [31] = 0x10};
    uint8_t numerator[32], denominator[32];
    int sign = ctp_scalar25519_split_vartime(numerator, denominator, in[0].data);
    out[0] = numerator[15] < 0x80 && memcmp(numerator + 16, zero, 16) == 0 &&
             denominator[15] < 0x40 && memcmp(denominator + 16, zero, 16) == 0;
    if (sign < 0)
        ctp_scalar25519_muladd(numerator, numerator, minus_one, zero);
    ctp_scalar25519_inv(denominator, denominator);
    ctp_scalar25519_muladd(out + 1, numerator, denominator, zero);
}

static void sha512(uint8_t *out, const bytes *in) {
    ctp_sha512(out, in[0].data, in[0].length);
}

static void sha512_in_two(uint8_t *out, const bytes *in) {
    ctp_sha512_context context;
    ctp_sha512_init(&context);
    ctp_sha512_update(&context, in[0].data, in[0].length);
    ctp_sha512_update(&context, in[1].data, in[1].length);
    ctp_sha512_final(&context, out);
}

/* No bytes mean plain Ed25519. Otherwise the prehash flag comes first, and then the context. */
static const ctp_ed25519_domain *domain(ctp_ed25519_domain *storage, bytes raw) {
    if (raw.length == 0)
        return NULL;
    *storage = (ctp_ed25519_domain){raw.data + 1, (uint8_t)(raw.length - 1), raw.data[0]};
    return storage;
}

static void ed25519_is_point(uint8_t *out, const bytes *in) {
    out[0] = (uint8_t)ctp_ed25519_is_point_vartime(in[0].data);
}

static void ed25519_sign(uint8_t *out, const bytes *in) {
    ctp_ed25519_key key;
    ctp_ed25519_domain storage;
    ctp_ed25519_expand(&key, in[0].data);
    memcpy(out, key.public_key, 32);
    ctp_ed25519_sign(out + 32, &key, domain(&storage, in[1]), in[2].data, in[2].length);
}

static void ed25519_verify(uint8_t *out, const bytes *in) {
    ctp_ed25519_domain storage;
    out[0] = (uint8_t)ctp_ed25519_verify_vartime(in[0].data, in[1].data, domain(&storage, in[2]),
                                                 in[3].data, in[3].length);
}

static void ed25519_verify_any_order(uint8_t *out, const bytes *in) {
    ctp_ed25519_domain storage;
    out[0] = (uint8_t)ctp_ed25519_verify_any_order_vartime(
        in[0].data, in[1].data, domain(&storage, in[2]), in[3].data, in[3].length);
}

static void run_batch(uint8_t *out, const bytes *in,
                      __typeof__(ctp_ed25519_verify_batch_vartime) *verify) {
    static const uint8_t entropy[32] = {1}; /* fixed, so that a failure repeats */
    size_t count = 0;
    while (in[3 * count].data)
        count++;
    ctp_ed25519_signed_message *batch = allocate(count * sizeof *batch);
    for (size_t i = 0; i < count; i++, in += 3)
        batch[i] = (ctp_ed25519_signed_message){in[0].data, in[1].data, in[2].data, in[2].length};
    size_t scratch_bytes = ctp_ed25519_batch_scratch_bytes(count);
    void *scratch = memset(allocate(scratch_bytes), 0xa5, scratch_bytes);
    out[0] = (uint8_t)verify(batch, count, NULL, entropy, scratch);
    free(scratch);
    free(batch);
}

static void ed25519_verify_batch(uint8_t *out, const bytes *in) {
    run_batch(out, in, ctp_ed25519_verify_batch_vartime);
}

static void ed25519_verify_batch_any_order(uint8_t *out, const bytes *in) {
    run_batch(out, in, ctp_ed25519_verify_batch_any_order_vartime);
}

static void x25519_public_key(uint8_t *out, const bytes *in) {
    ctp_x25519_public_key(out, in[0].data);
}

static void x25519(uint8_t *out, const bytes *in) {
    out[0] = (uint8_t)ctp_x25519(out + 1, in[0].data, in[1].data);
}

/* RFC 7748, section 5.2. The count is two bytes, little-endian. */
static void x25519_iterated(uint8_t *out, const bytes *in) {
    uint8_t k[32], u[32];
    memcpy(out, in[0].data, 32);
    memcpy(u, in[0].data, 32);
    for (int rounds = in[1].data[0] | in[1].data[1] << 8; rounds > 0; rounds--) {
        memcpy(k, out, 32);
        ctp_x25519(out, k, u);
        memcpy(u, k, 32);
    }
}

static ctp_ristretto255 element(bytes encoding) {
    ctp_ristretto255 a;
    ctp_ristretto255_decode(&a, encoding.data);
    return a;
}

static void ristretto255_decode(uint8_t *out, const bytes *in) {
    ctp_ristretto255 a;
    out[0] = (uint8_t)ctp_ristretto255_decode(&a, in[0].data);
    ctp_ristretto255_encode(out + 1, &a);
}

static void ristretto255_derive(uint8_t *out, const bytes *in) {
    ctp_ristretto255 a;
    ctp_ristretto255_derive(&a, in[0].data);
    ctp_ristretto255_encode(out, &a);
}

/* Whether a = b, then a + b, then a - b. */
static void ristretto255_add_sub(uint8_t *out, const bytes *in) {
    ctp_ristretto255 a = element(in[0]), b = element(in[1]), sum;
    out[0] = (uint8_t)ctp_ristretto255_equal(&a, &b);
    ctp_ristretto255_add(&sum, &a, &b);
    ctp_ristretto255_encode(out + 1, &sum);
    ctp_ristretto255_neg(&b, &b);
    ctp_ristretto255_add(&a, &a, &b);
    ctp_ristretto255_encode(out + 33, &a);
}

static void ristretto255_mul(uint8_t *out, const bytes *in) {
    ctp_ristretto255 a = element(in[0]);
    ctp_ristretto255_mul(&a, &a, in[1].data);
    ctp_ristretto255_encode(out, &a);
}

static void ristretto255_mul_base(uint8_t *out, const bytes *in) {
    ctp_ristretto255 a;
    ctp_ristretto255_mul_base(&a, in[0].data);
    ctp_ristretto255_encode(out, &a);
}

#define NAMED(function) #function, function

const operation curve25519_operations[] = {
    {NAMED(f25519_from_bytes), 32, {32}, ONCE},
    {NAMED(f25519_to_bytes), 32, {LIMBS}, ONCE},
    {NAMED(f25519_add), 32, {LIMBS, LIMBS}, ONCE},
    {NAMED(f25519_sub), 32, {LIMBS, LIMBS}, ONCE},
    {NAMED(f25519_mul), 32, {LIMBS, LIMBS}, ONCE},
    {NAMED(f25519_neg), 32, {LIMBS}, ONCE},
    {NAMED(f25519_inv), 32, {LIMBS}, ONCE},
    {NAMED(f25519_sqr), 32, {LIMBS}, ONCE},
    {NAMED(f25519_reduce), 32, {LIMBS}, ONCE},
    {NAMED(f25519_sqrt_ratio), 33, {32, 32}, ONCE},
    {NAMED(scalar25519_reduce), 32, {64}, ONCE},
    {NAMED(scalar25519_muladd), 32, {32, 32, 32}, ONCE},
    {NAMED(scalar25519_inv), 32, {32}, ONCE},
    {NAMED(scalar25519_split), 33, {32}, ONCE},
    {NAMED(sha512), 64, {ANY_LENGTH}, ONCE},
    {NAMED(sha512_in_two), 64, {ANY_LENGTH, ANY_LENGTH}, ONCE},
    {NAMED(ed25519_is_point), 1, {32}, ONCE},
    {NAMED(ed25519_sign), 96, {32, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {NAMED(ed25519_verify), 1, {64, 32, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {NAMED(ed25519_verify_batch), 1, {64, 32, ANY_LENGTH}, REPEATED},
    {NAMED(ed25519_verify_any_order), 1, {64, 32, ANY_LENGTH, ANY_LENGTH}, ONCE},
    {NAMED(ed25519_verify_batch_any_order), 1, {64, 32, ANY_LENGTH}, REPEATED},
    {NAMED(x25519_public_key), 32, {32}, ONCE},
    {NAMED(x25519), 33, {32, 32}, ONCE},
    {NAMED(x25519_iterated), 32, {32, 2}, ONCE},
    {NAMED(ristretto255_decode), 33, {32}, ONCE},
    {NAMED(ristretto255_derive), 32, {64}, ONCE},
    {NAMED(ristretto255_add_sub), 65, {32, 32}, ONCE},
    {NAMED(ristretto255_mul), 32, {32, 32}, ONCE},
    {NAMED(ristretto255_mul_base), 32, {32}, ONCE},
    {0},
};
