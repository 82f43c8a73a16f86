/* <ctperf/field.h>, <ctperf/group.h> and <ctperf/pairing.h>, on any curve.
 *
 * The first input names the curve. The second is one byte: for a field, 0 for the scalars and
 * otherwise 1 + its level in the tower; for a group, 1 or 2. A point comes in as x and y, or as no
 * bytes for infinity. It goes out as a byte that is 1 if it is finite, and then x and y or zeros.
 */
#include "curves.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_POINT = 3 * 192, MSM_PARTS = 2 };

typedef struct {
    uint8_t xyz[MAX_POINT];
} point;

const ctp_curve *curve_named(bytes name) {
    const ctp_curve *curve;
    for (size_t i = 0; (curve = ctp_curve_at(i)) != NULL; i++)
        if (strlen(curve->name) == name.length && !memcmp(curve->name, name.data, name.length))
            return curve;
    refuse("unknown curve");
}

static const ctp_field *field_of(const bytes *in) {
    const ctp_curve *curve = curve_named(in[0]);
    const size_t which = in[1].data[0];
    return which == 0   ? ctp_group_scalars(curve->g1)
           : which == 1 ? ctp_group_coordinates(curve->g1)
                        : ctp_pairing_tower(curve->pairing, which - 1);
}

static const ctp_group *group_of(const bytes *in) {
    return in[1].data[0] == 1 ? curve_named(in[0])->g1 : curve_named(in[0])->g2;
}

static size_t coordinate_bytes(const ctp_group *group) {
    return ctp_field_bytes(ctp_group_coordinates(group));
}

static point read_point(const ctp_group *group, bytes xy) {
    point a;
    if (xy.length == 0)
        ctp_group_identity(group, a.xyz);
    else if (xy.length != 2 * coordinate_bytes(group) || ctp_group_from_xy(group, a.xyz, xy.data))
        refuse("an input is not a point");
    return a;
}

static void write_point(const ctp_group *group, uint8_t *out, const point *a) {
    out[0] = (uint8_t)ctp_group_to_xy(group, out + 1, a->xyz);
}

/* In: a, b. Out: a + b, a - b, ab, 1/a. */
static void field_arithmetic(uint8_t *out, const bytes *in) {
    const ctp_field *field = field_of(in);
    const size_t size = ctp_field_bytes(field);
    ctp_field_add(field, out, in[2].data, in[3].data);
    ctp_field_sub(field, out + size, in[2].data, in[3].data);
    ctp_field_mul(field, out + 2 * size, in[2].data, in[3].data);
    ctp_field_inv(field, out + 3 * size, in[2].data);
}

/* Out: whether there is a root, and the root. */
static void field_sqrt(uint8_t *out, const bytes *in) {
    out[0] = (uint8_t)ctp_field_sqrt(field_of(in), out + 1, in[2].data);
}

static void group_add(uint8_t *out, const bytes *in) {
    const ctp_group *group = group_of(in);
    point a = read_point(group, in[2]), b = read_point(group, in[3]);
    ctp_group_add(group, a.xyz, a.xyz, b.xyz);
    write_point(group, out, &a);
}

/* In: a point of the subgroup, a scalar. Writes nothing unless every way to multiply agrees. */
static void group_mul(uint8_t *out, const bytes *in) {
    const ctp_group *group = group_of(in);
    point a = read_point(group, in[2]), product, other;
    ctp_group_mul(group, product.xyz, a.xyz, in[3].data);
    ctp_group_mul_vartime(group, other.xyz, a.xyz, in[3].data);
    int agree = ctp_group_equal(group, product.xyz, other.xyz);
    ctp_group_generator(group, other.xyz);
    if (ctp_group_equal(group, a.xyz, other.xyz)) {
        ctp_group_mul_generator(group, other.xyz, in[3].data);
        agree &= ctp_group_equal(group, product.xyz, other.xyz);
    }
    if (agree)
        write_point(group, out, &product);
}

static void group_mul_integer(uint8_t *out, const bytes *in) {
    const ctp_group *group = group_of(in);
    point a = read_point(group, in[2]);
    ctp_group_mul_integer(group, a.xyz, a.xyz, in[3].data, in[3].length);
    write_point(group, out, &a);
}

static void group_in_subgroup(uint8_t *out, const bytes *in) {
    const point a = read_point(group_of(in), in[2]);
    out[0] = (uint8_t)ctp_group_in_subgroup(group_of(in), a.xyz);
}

static void group_clear_cofactor(uint8_t *out, const bytes *in) {
    point a = read_point(group_of(in), in[2]);
    ctp_group_clear_cofactor(group_of(in), a.xyz, a.xyz);
    write_point(group_of(in), out, &a);
}

/* Out: the point if the encoding is valid, and otherwise the byte 255 and zeros. */
static void group_decode(uint8_t *out, const bytes *in) {
    point a;
    memset(out, 0, expected_length());
    out[0] = 255;
    if (!ctp_group_decode_vartime(group_of(in), a.xyz, in[2].data, in[2].length))
        write_point(group_of(in), out, &a);
}

/* In: a point, and one byte that is 1 for the compressed form. */
static void group_encode(uint8_t *out, const bytes *in) {
    point a = read_point(group_of(in), in[2]), encoding;
    if (ctp_group_encode(group_of(in), encoding.xyz, a.xyz, in[3].data[0]) == expected_length())
        memcpy(out, encoding.xyz, expected_length());
}

static void group_map(uint8_t *out, const bytes *in) {
    point a;
    ctp_group_map(group_of(in), a.xyz, in[2].data);
    write_point(group_of(in), out, &a);
}

/* In: the message, the tag, and one byte that is 1 for the uniform encoding. */
static void group_hash(uint8_t *out, const bytes *in) {
    point a;
    ctp_group_hash(group_of(in), a.xyz, in[2].data, in[2].length, in[3].data, in[3].length,
                   in[4].data[0]);
    write_point(group_of(in), out, &a);
}

/* From points end to end, each in the form in which one goes out. The caller frees the result. */
static uint8_t *read_points(const ctp_group *group, bytes points, size_t *count) {
    const size_t size = coordinate_bytes(group);
    *count = points.length / (1 + 2 * size);
    uint8_t *all = allocate(*count * 3 * size);
    for (size_t i = 0; i < *count; i++) {
        uint8_t *given = points.data + i * (1 + 2 * size);
        const point a = read_point(group, (bytes){given + 1, given[0] ? 2 * size : 0});
        memcpy(all + i * 3 * size, a.xyz, 3 * size);
    }
    return all;
}

/* In: the points and the scalars, each end to end. */
static void group_msm(uint8_t *out, const bytes *in) {
    const ctp_group *group = group_of(in);
    size_t count;
    uint8_t *points = read_points(group, in[2], &count);
    void *scratch = allocate(ctp_group_msm_scratch_bytes(group, count, MSM_PARTS));
    point sum, part;
    ctp_group_identity(group, sum.xyz);
    for (size_t i = 0; i < MSM_PARTS; i++) {
        ctp_group_msm_vartime(group, part.xyz, points, in[3].data, count, i, MSM_PARTS, scratch);
        ctp_group_add(group, sum.xyz, sum.xyz, part.xyz);
    }
    write_point(group, out, &sum);
    free(scratch);
    free(points);
}

/* In: the curve, and the points of G1 and of G2, each end to end. */
static void pairing_product(uint8_t *out, const bytes *in) {
    const ctp_curve *curve = curve_named(in[0]);
    size_t count;
    uint8_t *g1 = read_points(curve->g1, in[1], &count);
    uint8_t *g2 = read_points(curve->g2, in[2], &count);
    ctp_pairing_product(curve->pairing, out, g1, g2, count);
    free(g1);
    free(g2);
}

/* In: the curve, an element of GT, a scalar. */
static void pairing_gt_pow(uint8_t *out, const bytes *in) {
    ctp_pairing_gt_pow(curve_named(in[0])->pairing, out, in[1].data, in[2].data);
}

#define ANY ANY_LENGTH

const operation curves_operations[] = {
    {"field_arithmetic", field_arithmetic, ANY, {ANY, 1, ANY, ANY}, ONCE},
    {"field_sqrt", field_sqrt, ANY, {ANY, 1, ANY}, ONCE},
    {"group_add", group_add, ANY, {ANY, 1, ANY, ANY}, ONCE},
    {"group_mul", group_mul, ANY, {ANY, 1, ANY, ANY}, ONCE},
    {"group_mul_integer", group_mul_integer, ANY, {ANY, 1, ANY, ANY}, ONCE},
    {"group_in_subgroup", group_in_subgroup, 1, {ANY, 1, ANY}, ONCE},
    {"group_clear_cofactor", group_clear_cofactor, ANY, {ANY, 1, ANY}, ONCE},
    {"group_decode", group_decode, ANY, {ANY, 1, ANY}, ONCE},
    {"group_encode", group_encode, ANY, {ANY, 1, ANY, 1}, ONCE},
    {"group_map", group_map, ANY, {ANY, 1, ANY}, ONCE},
    {"group_hash", group_hash, ANY, {ANY, 1, ANY, ANY, 1}, ONCE},
    {"group_msm", group_msm, ANY, {ANY, 1, ANY, ANY}, ONCE},
    {"pairing_product", pairing_product, ANY, {ANY, ANY, ANY}, ONCE},
    {"pairing_gt_pow", pairing_gt_pow, ANY, {ANY, ANY, ANY}, ONCE},
    {0},
};
