/* How one public function reaches its implementation for the current back end.
 *
 * A subject lists its operations once, with PROCEDURE and FUNCTION. Its implementation.c is
 * compiled for each back end, and names each function with CTP_OF_BACKEND. Its dispatch.c defines
 * the public names.
 */
#ifndef CTPERF_DISPATCH_H
#define CTPERF_DISPATCH_H

#include "common/stack.h"

#include <ctperf/backend.h>
#include <ctperf/built.h>
#include <stddef.h>

#ifdef __SIZEOF_INT128__
#define CTP_HAS_64_BIT_WORDS 1
#else
#define CTP_HAS_64_BIT_WORDS 0
#endif

#define CTP_JOIN_EXPANDED(name, backend) name##_##backend
#define CTP_JOIN(name, backend) CTP_JOIN_EXPANDED(name, backend)
#define CTP_OF_BACKEND(name) CTP_JOIN(name, CTP_THIS_BACKEND)

/* The pointer if this build holds the back end or implementation, and else NULL. */
#define CTP_IF(built, pointer) CTP_JOIN(CTP_IF, CTP_HAS_##built)(pointer)
#define CTP_IF_0(pointer) NULL
#define CTP_IF_1(pointer) pointer

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists. */

/* Declares one operation's function for each back end, and a table of them by ctp_backend. */
#define CTP_PROTOTYPE(suffix, number, text, impl, needs, type, name, parameters)                   \
    type name##_##suffix parameters;
#define CTP_POINTER(suffix, number, text, impl, needs, name)                                       \
    [number] = CTP_IF(suffix, name##_##suffix),
#define CTP_IMPLS(type, name, parameters)                                                          \
    CTP_EACH_BACKEND(CTP_PROTOTYPE, type, name, parameters)                                        \
    static type(*const name##_impls[CTP_BACKEND_COUNT])                                            \
        parameters = {CTP_EACH_BACKEND(CTP_POINTER, name)};

#define CTP_DISPATCH_PROCEDURE(afterwards, name, parameters, arguments)                            \
    CTP_IMPLS(void, name, parameters)                                                              \
    void name parameters {                                                                         \
        name##_impls[ctp_backend_current()] arguments;                                             \
        afterwards;                                                                                \
    }

#define CTP_DISPATCH_FUNCTION(afterwards, type, name, parameters, arguments)                       \
    CTP_IMPLS(type, name, parameters)                                                              \
    type name parameters {                                                                         \
        const type result = name##_impls[ctp_backend_current()] arguments;                         \
        afterwards;                                                                                \
        return result;                                                                             \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* What to do afterwards. */
#define CTP_WIPE ctp_wipe_stack()
#define CTP_NO_WIPE (void)0

#endif
