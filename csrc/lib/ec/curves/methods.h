/* What stands behind the descriptors of <ctperf/curve.h>: a table of methods for each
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
