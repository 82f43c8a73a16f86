/* Loops that repeat one point formula, for the benchmarks that formulas.h declares. A template on
 * GROUP and FIELD. */
#include "formulas.h"

static void P(chain_jacobian)(uint8_t *out, const uint8_t *a, const uint8_t *b,
                              const uint8_t *scalar, ctp_formula formula, size_t count) {
    JACOBIAN p, q;
    P(load_jacobian)(&p, a);
    P(load_jacobian)(&q, b);
    const AFFINE affine = {q.x, q.y};
    for (size_t i = 0; i < count; i++) {
        switch (formula) {
        case CTP_POINT_ADD:
            P(add)(&p, &p, &q);
            break;
        case CTP_POINT_MIXED_ADD:
            P(add_mixed)(&p, &p, &affine);
            break;
        case CTP_POINT_DOUBLE:
            P(double)(&p, &p);
            break;
        case CTP_POINT_MUL:
            P(mul_split)(&p, &p, scalar);
        }
    }
    P(store_jacobian)(out, &p);
}

static void P(chain_projective)(uint8_t *out, const uint8_t *a, const uint8_t *b,
                                const uint8_t *scalar, ctp_formula formula, size_t count) {
    PROJECTIVE p, q;
    P(load)(&p, a);
    P(load)(&q, b);
    const AFFINE affine = {q.x, q.y};
    for (size_t i = 0; i < count; i++) {
        switch (formula) {
        case CTP_POINT_ADD:
            P(add_complete)(&p, &p, &q);
            break;
        case CTP_POINT_MIXED_ADD:
            P(add_mixed_projective)(&p, &p, &affine);
            break;
        case CTP_POINT_DOUBLE:
            P(double_projective)(&p, &p);
            break;
        case CTP_POINT_MUL:
            P(mul_split_projective)(&p, &p, scalar);
        }
    }
    P(store)(out, &p);
}

CTP_DESCRIPTOR(ctp_formulas, P(formulas)) = {P(chain_jacobian), P(chain_projective)};
