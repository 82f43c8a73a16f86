/* Every function on secrets of <ctperf/field.h>, <ctperf/group.h> and <ctperf/pairing.h>, for each
 * curve. secret: 64 bytes, from which each operand is made. out: a digest of all the results. */
#include "entry.h"

#include <ctperf/built_curves.h>
#include <string.h>

enum { SECRET_BYTES = 64, OUT_BYTES = 32, MAX_SCALAR = 80, MAX_POINT = 576, MAX_ELEMENT = 1152 };

/* In bytes. A longer one would only repeat the same loop. */
enum { SHORT_EXPONENT = 2 };

static void note(uint8_t *out, const uint8_t *result, size_t length) {
    for (size_t i = 0; i < length; i++) {
        out[i & (OUT_BYTES - 1)] = (uint8_t)(out[i & (OUT_BYTES - 1)] * 3 + result[i]);
    }
}

static void note_bit(uint8_t *out, int bit) {
    out[0] = (uint8_t)(out[0] * 3 + bit);
}

/* In an extension, every coefficient is secret. `prime` is the field of the coefficients. */
static void fill(const ctp_field *field, const ctp_field *prime, uint8_t *a,
                 const uint8_t *secret) {
    const size_t size = ctp_field_bytes(prime);
    for (size_t i = 0; i < ctp_field_degree(field); i++) {
        ctp_field_reduce(prime, a + i * size, secret + i, SECRET_BYTES - i);
    }
}

static void run_field(uint8_t *out, const uint8_t *secret, const ctp_field *field,
                      const ctp_field *prime) {
    uint8_t a[MAX_ELEMENT], b[MAX_ELEMENT];
    fill(field, prime, a, secret);
    note_bit(out, ctp_field_is_canonical(field, a));
    ctp_field_reduce(field, b, secret, SECRET_BYTES / 2);
    ctp_field_add(field, b, b, a);
    ctp_field_mul(field, b, b, a);
    ctp_field_pow(field, b, b, secret, SHORT_EXPONENT);
    ctp_field_sub(field, b, a, b);
    note(out, b, ctp_field_bytes(field));
    ctp_field_inv(field, b, a);
    note(out, b, ctp_field_bytes(field));
    note_bit(out, ctp_field_sqrt(field, b, a));
    note(out, b, ctp_field_bytes(field));
}

UNUSED static void run_fields(uint8_t *out, const uint8_t *secret, const ctp_curve *curve) {
    const ctp_field *field = ctp_group_scalars(curve->g1), *base = ctp_group_coordinates(curve->g1);
    run_field(out, secret, field, field);
    run_field(out, secret, base, base);
    for (size_t i = 1; curve->pairing && (field = ctp_pairing_tower(curve->pairing, i)); i++) {
        run_field(out, secret, field, base);
    }
}

static void secret_point(const ctp_group *group, uint8_t *a, uint8_t *k, const uint8_t *secret) {
    ctp_field_reduce(ctp_group_scalars(group), k, secret, SECRET_BYTES);
    ctp_group_mul_generator(group, a, k);
}

static void run_group(uint8_t *out, const uint8_t *secret, const ctp_group *group,
                      const ctp_field *prime) {
    const ctp_field *coordinates = ctp_group_coordinates(group);
    uint8_t k[MAX_SCALAR], a[MAX_POINT], b[MAX_POINT], c[MAX_POINT];
    secret_point(group, a, k, secret);
    ctp_group_mul(group, b, a, k);
    ctp_group_neg(group, a, a);
    note_bit(out, ctp_group_equal(group, a, b));
    ctp_group_add(group, a, a, b);
    note_bit(out, ctp_group_in_subgroup(group, a));
    if (ctp_group_can_hash(group)) {
        fill(coordinates, prime, c, secret);
        ctp_group_map(group, b, c);
        ctp_group_add(group, a, a, b);
        ctp_group_hash(group, b, secret, SECRET_BYTES, (const uint8_t *)"tag", 3, 1);
        ctp_group_add(group, a, a, b);
    }
    ctp_group_mul_integer(group, b, a, secret, SHORT_EXPONENT);
    ctp_group_clear_cofactor(group, a, b);
    note_bit(out, ctp_group_to_xy(group, c, a));
    note_bit(out, (int)ctp_group_from_xy(group, b, c));
    note(out, c, 2 * ctp_field_bytes(coordinates));
    /* The length of an encoding may say whether it is of infinity, so it is only noted. */
    memset(c, 0, sizeof c);
    note_bit(out, (int)ctp_group_encode(group, c, b, 1));
    note(out, c, ctp_field_bytes(coordinates));
}

UNUSED static void run_groups(uint8_t *out, const uint8_t *secret, const ctp_curve *curve) {
    run_group(out, secret, curve->g1, ctp_group_coordinates(curve->g1));
    if (curve->g2) {
        run_group(out, secret, curve->g2, ctp_group_coordinates(curve->g1));
    }
}

UNUSED static void run_pairing(uint8_t *out, const uint8_t *secret, const ctp_curve *curve) {
    const ctp_pairing *pairing = curve->pairing;
    uint8_t k[MAX_SCALAR], p[MAX_POINT], q[MAX_POINT], a[MAX_ELEMENT] = {0}, b[MAX_ELEMENT] = {0};
    secret_point(curve->g1, p, k, secret);
    secret_point(curve->g2, q, k, secret);
    ctp_pairing_product(pairing, a, p, q, 1);
    ctp_pairing_miller_loop(pairing, b, p, q, 1);
    ctp_pairing_final_exponentiation(pairing, b, b);
    note_bit(out, ctp_pairing_in_gt(pairing, b));
    ctp_pairing_gt_inv(pairing, a, a);
    ctp_pairing_gt_pow(pairing, a, a, k);
    note(out, a, sizeof a);
}

#define CURVE_ENTRY(curve, part, run)                                                              \
    ENTRY(curve##_##part) {                                                                        \
        memset(out, 0, OUT_BYTES);                                                                 \
        run(out, secret, &ctp_curve_##curve);                                                      \
    }

#define ANY_CURVE(curve)                                                                           \
    CURVE_ENTRY(curve, fields, run_fields) CURVE_ENTRY(curve, groups, run_groups)
#define PAIRING_CURVE(curve) CURVE_ENTRY(curve, gt, run_pairing)

CTP_EACH_CURVE(ANY_CURVE)
CTP_EACH_PAIRING_CURVE(PAIRING_CURVE)
