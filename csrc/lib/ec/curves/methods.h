/* Defines the descriptors of <ctperf/curve.h>. Each points to one table of methods for each
 * implementation.
 *
 * A method has the public function's name and parameters, without the descriptor. `wipe` clears
 * as much stack as the table's methods use.
 */
#ifndef CTPERF_CURVES_METHODS_H
#define CTPERF_CURVES_METHODS_H

#include "common/implementations.h"

#include <ctperf/curve.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists. */
#define PROCEDURE(afterwards, name, parameters, arguments) void(*name) parameters;
#define FUNCTION(afterwards, type, name, parameters, arguments) type(*name) parameters;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    size_t bytes, degree;
    void (*wipe)(void);
#include "field_methods.h"
} ctp_field_methods;

typedef struct {
    const ctp_field *coordinates, *scalars;
    void (*wipe)(void);
#include "group_methods.h"
} ctp_group_methods;

typedef struct {
    const ctp_field *tower[5]; /* ends with NULL */
    void (*wipe)(void);
#include "pairing_methods.h"
} ctp_pairing_methods;

#undef PROCEDURE
#undef FUNCTION

/* Initialises the methods that every group defines for itself. METHOD(name) gives each function. */
#define CTP_GROUP_METHODS(METHOD)                                                                  \
    .identity = METHOD(identity), .generator = METHOD(generator), .from_xy = METHOD(from_xy),      \
    .decode_vartime = METHOD(decode_vartime), .to_xy = METHOD(to_xy), .encode = METHOD(encode),    \
    .in_subgroup = METHOD(in_subgroup), .equal = METHOD(equal), .add = METHOD(add),                \
    .neg = METHOD(neg), .clear_cofactor = METHOD(clear_cofactor),                                  \
    .mul_integer = METHOD(mul_integer), .mul = METHOD(mul),                                        \
    .mul_generator = METHOD(mul_generator), .msm_scratch_bytes = METHOD(msm_scratch_bytes),        \
    .msm_vartime = METHOD(msm_vartime)

struct ctp_field {
    const ctp_field_methods *impls[CTP_IMPL_COUNT];
};

struct ctp_group {
    const ctp_group_methods *impls[CTP_IMPL_COUNT];
};

struct ctp_pairing {
    const ctp_pairing_methods *impls[CTP_IMPL_COUNT];
};

#endif
