/* Macros that turn a list of methods into public functions. Each finds the table of the current
 * implementation, calls the method, and wipes the stack. The includer defines KIND, such as field.
 */
#ifndef CTPERF_CURVES_FORWARD_H
#define CTPERF_CURVES_FORWARD_H

#include "methods.h"

#define LIST(...) __VA_ARGS__
#define WIPE methods->wipe()
#define NO_WIPE (void)0

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists. */
#define PUBLIC(name) CTP_JOIN(CTP_JOIN(ctp, KIND), name)
#define SIGNATURE(name, parameters) PUBLIC(name)(const CTP_JOIN(ctp, KIND) * KIND, LIST parameters)

#define PROCEDURE(afterwards, name, parameters, arguments)                                         \
    void SIGNATURE(name, parameters) {                                                             \
        const PUBLIC(methods) *methods = CTP_METHODS(KIND);                                        \
        methods->name arguments;                                                                   \
        afterwards;                                                                                \
    }

#define FUNCTION(afterwards, type, name, parameters, arguments)                                    \
    type SIGNATURE(name, parameters) {                                                             \
        const PUBLIC(methods) *methods = CTP_METHODS(KIND);                                        \
        const type result = methods->name arguments;                                               \
        afterwards;                                                                                \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
