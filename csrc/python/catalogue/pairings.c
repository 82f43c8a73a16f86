/* The benchmarks of the pairing curves' fields and pairings. All inputs are public here; curves.c
 * runs the same code on secrets. Elements are as in <ctperf/field.h>. */
#include "entry.h"
#include "ec/pairing/chains.h"

#include <ctperf/built_curves.h>
#include <string.h>

enum { MAX_POINT = 576 };

/* Level 0 is the scalars, and level 1 is Fp. */
UNUSED static const ctp_field *field_at(const ctp_curve *curve, size_t level) {
    return level ? ctp_pairing_tower(curve->pairing, level - 1) : ctp_group_scalars(curve->g1);
}

/* in: n in 2 bytes, a, and for products b. out: a b^n, or a^(2^n). */
UNUSED static void chain(uint8_t *out, const uint8_t *in, const ctp_curve *curve,
                         const ctp_chains *chains, size_t level, int products) {
    const uint8_t *a = in + 2, *b = a + ctp_field_bytes(field_at(curve, level));
    CTP_METHODS(chains)->fields[level](out, a, products ? b : NULL, (size_t)(in[0] << 8 | in[1]));
}

/* Reads x and y, and returns what follows them. */
static const uint8_t *read_affine(uint8_t *xyz, const uint8_t *xy, const ctp_group *group) {
    const ctp_field *field = ctp_group_coordinates(group);
    const size_t size = ctp_field_bytes(field);
    memcpy(xyz, xy, 2 * size);
    memset(xyz + 2 * size, 0, size);
    xyz[2 * size + (ctp_field_degree(field) == 2 ? size >> 1 : size) - 1] = 1;
    return xy + 2 * size;
}

typedef void of_pairs(const ctp_pairing *, uint8_t *, const uint8_t *, const uint8_t *, size_t);

/* in: x and y of a point of G1, and of one of G2. */
UNUSED static void pair(uint8_t *out, const uint8_t *in, const ctp_curve *curve, of_pairs *run) {
    uint8_t p[MAX_POINT], q[MAX_POINT];
    read_affine(q, read_affine(p, in, curve->g1), curve->g2);
    run(curve->pairing, out, p, q, 1);
}

#define FIELD_ENTRIES(curve, field, level)                                                         \
    ENTRY(curve##_##field##_mul) {                                                                 \
        chain(out, public_input, &ctp_curve_##curve, &ctp_##curve##_chains, level, 1);             \
    }                                                                                              \
    ENTRY(curve##_##field##_sqr) {                                                                 \
        chain(out, public_input, &ctp_curve_##curve, &ctp_##curve##_chains, level, 0);             \
    }                                                                                              \
    ENTRY(curve##_##field##_inv) {                                                                 \
        ctp_field_inv(field_at(&ctp_curve_##curve, level), out, public_input);                     \
    }                                                                                              \
    ENTRY(curve##_##field##_sqrt) {                                                                \
        ctp_field_sqrt(field_at(&ctp_curve_##curve, level), out, public_input);                    \
    }

#define OF_DEGREE_12(curve)                                                                        \
    FIELD_ENTRIES(curve, fp2, 2) FIELD_ENTRIES(curve, fp6, 3) FIELD_ENTRIES(curve, fp12, 4)
#define OF_DEGREE_6(curve) FIELD_ENTRIES(curve, fp3, 2) FIELD_ENTRIES(curve, fp6, 3)

/* A curve has embedding degree 12 unless it is listed here: the comma shifts SECOND's choice. */
#define EXTENSIONS_OF_bw6_761 , OF_DEGREE_6
#define SECOND_OF(first, second, ...) second
#define SECOND(...) SECOND_OF(__VA_ARGS__)

#define CURVE_ENTRIES(curve)                                                                       \
    extern const ctp_chains ctp_##curve##_chains;                                                  \
    FIELD_ENTRIES(curve, fr, 0)                                                                    \
    FIELD_ENTRIES(curve, fp, 1)                                                                    \
    SECOND(EXTENSIONS_OF_##curve, OF_DEGREE_12, )(curve) ENTRY(curve##_miller_loop) {              \
        pair(out, public_input, &ctp_curve_##curve, ctp_pairing_miller_loop);                      \
    }                                                                                              \
    ENTRY(curve##_final_exponentiation) {                                                          \
        ctp_pairing_final_exponentiation(ctp_curve_##curve.pairing, out, public_input);            \
    }                                                                                              \
    ENTRY(curve##_pairing) {                                                                       \
        pair(out, public_input, &ctp_curve_##curve, ctp_pairing_product);                          \
    }

CTP_EACH_PAIRING_CURVE(CURVE_ENTRIES)
