/* The point formulas of G1 and G2 one by one, for benchmarks and tests. <ctperf/group.h> hides
 * which coordinates an operation uses, and converts its arguments on every call. */
#ifndef PAIRING_GROUPS_FORMULAS_H
#define PAIRING_GROUPS_FORMULAS_H

#include "common/implementations.h"

#include <stdint.h>

typedef enum { CTP_POINT_ADD, CTP_POINT_MIXED_ADD, CTP_POINT_DOUBLE, CTP_POINT_MUL } ctp_formula;

/* out = a after `count` steps, each of which adds b, doubles, or multiplies by the scalar.
 * a and b lie in the subgroup, and b has z = 1. Nothing is wiped. */
typedef void ctp_formula_chain(uint8_t *out, const uint8_t *a, const uint8_t *b,
                               const uint8_t *scalar, ctp_formula formula, size_t count);

typedef struct {
    ctp_formula_chain *jacobian, *projective;
} ctp_formulas_methods;

/* ctp_<curve>_g1_formulas and ctp_<curve>_g2_formulas. */
typedef struct {
    const ctp_formulas_methods *impls[CTP_IMPL_COUNT];
} ctp_formulas;

#endif
