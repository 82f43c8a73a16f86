/* Benchmarks of G1 and G2 on each pairing curve; curves.c audits the same functions on secrets.
 *
 * A point comes in as x, y and z = 1, and goes out as x and y. So every implementation converts its
 * input to Montgomery form and inverts once, and none checks its input.
 */
#include "entry.h"
#include "ec/pairing_groups/formulas.h"

#include <ctperf/built_curves.h>

enum { MAX_POINT = 576, MESSAGE_BYTES = 64, MSM_POINTS = 4096, MSM_SCRATCH = 8 << 20 };

static size_t point_bytes(const ctp_group *group) {
    return 3 * ctp_field_bytes(ctp_group_coordinates(group));
}

/* public: a point, a scalar. */
UNUSED static void multiply(uint8_t *out, const uint8_t *in, const ctp_group *group) {
    uint8_t product[MAX_POINT];
    ctp_group_mul(group, product, in, in + point_bytes(group));
    ctp_group_to_xy(group, out, product);
}

/* public: a scalar. */
UNUSED static void multiply_generator(uint8_t *out, const uint8_t *in, const ctp_group *group) {
    uint8_t product[MAX_POINT];
    ctp_group_mul_generator(group, product, in);
    ctp_group_to_xy(group, out, product);
}

/* public: a message. */
UNUSED static void hash(uint8_t *out, const uint8_t *in, const ctp_group *group) {
    static const uint8_t tag[] = "CTPERF-BENCHMARK";
    uint8_t point[MAX_POINT];
    ctp_group_hash(group, point, in, MESSAGE_BYTES, tag, sizeof tag - 1, 1);
    ctp_group_to_xy(group, out, point);
}

/* public: a point. out: one bit. */
UNUSED static void test_subgroup(uint8_t *out, const uint8_t *in, const ctp_group *group) {
    out[0] = (uint8_t)ctp_group_in_subgroup(group, in);
}

/* public: all the points, then all the scalars. */
UNUSED static void multiply_many(uint8_t *out, const uint8_t *in, const ctp_group *group) {
    static _Alignas(max_align_t) uint8_t scratch[MSM_SCRATCH];
    uint8_t sum[MAX_POINT];
    if (ctp_group_msm_scratch_bytes(group, MSM_POINTS, 1) > sizeof scratch) {
        __builtin_trap();
    }
    const uint8_t *scalars = in + MSM_POINTS * point_bytes(group);
    ctp_group_msm_vartime(group, sum, in, scalars, MSM_POINTS, 0, 1, scratch);
    ctp_group_to_xy(group, out, sum);
}

/* public: the number of steps in two bytes, two points, a scalar. */
UNUSED static void repeat(uint8_t *out, const uint8_t *in, const ctp_group *group,
                          ctp_formula_chain *chain, ctp_formula formula) {
    const uint8_t *a = in + 2, *b = a + point_bytes(group);
    uint8_t result[MAX_POINT];
    chain(result, a, b, b + point_bytes(group), formula, (size_t)in[0] << 8 | in[1]);
    ctp_group_to_xy(group, out, result);
}

#define WHOLE(name, run, curve, group)                                                             \
    ENTRY(name) {                                                                                  \
        run(out, public_input, ctp_curve_##curve.group);                                           \
    }

#define FORMULA(curve, group, system, name, formula)                                               \
    ENTRY(curve##_##group##_##name##_##system) {                                                   \
        repeat(out, public_input, ctp_curve_##curve.group,                                         \
               CTP_METHODS(&ctp_##curve##_##group##_formulas)->system, formula);                   \
    }

#define SYSTEM(curve, group, system)                                                               \
    FORMULA(curve, group, system, add, CTP_POINT_ADD)                                              \
    FORMULA(curve, group, system, mixed_add, CTP_POINT_MIXED_ADD)                                  \
    FORMULA(curve, group, system, double, CTP_POINT_DOUBLE)                                        \
    FORMULA(curve, group, system, multiply, CTP_POINT_MUL)

#define GROUP(curve, group)                                                                        \
    extern const ctp_formulas ctp_##curve##_##group##_formulas;                                    \
    SYSTEM(curve, group, jacobian)                                                                 \
    SYSTEM(curve, group, projective)                                                               \
    WHOLE(curve##_##group##_mul, multiply, curve, group)                                           \
    WHOLE(curve##_##group##_generator_mul, multiply_generator, curve, group)                       \
    WHOLE(curve##_hash_##group, hash, curve, group)                                                \
    WHOLE(curve##_##group##_in_subgroup, test_subgroup, curve, group)

#define CURVE(curve)                                                                               \
    GROUP(curve, g1) GROUP(curve, g2) WHOLE(curve##_g1_msm4096, multiply_many, curve, g1)

CTP_EACH_PAIRING_CURVE(CURVE)
