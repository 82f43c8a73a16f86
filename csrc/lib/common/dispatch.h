/* How one public function reaches its copy for the current back end.
 *
 * A subject lists its operations once, with PROCEDURE and FUNCTION. Its instance.c is compiled for
 * each back end, and names each copy with CTP_INSTANCE. Its dispatch.c defines the public names.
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
#define CTP_INSTANCE(name) CTP_JOIN(name, CTP_THIS_BACKEND)

/* The pointer if this build holds the back end or tier, and else NULL. */
#define CTP_IF(built, pointer) CTP_JOIN(CTP_IF, CTP_HAS_##built)(pointer)
#define CTP_IF_0(pointer) NULL
#define CTP_IF_1(pointer) pointer

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists. */

/* The copies of one operation, in the order of ctp_backend. */
#define CTP_COPIES(type, name, parameters)                                                         \
    type name##_adx parameters, name##_4x64 parameters, name##_5x51 parameters,                    \
        name##_5x51_preshifted parameters, name##_10x25 parameters, name##_avx2 parameters,        \
        name##_aarch64 parameters, name##_umaal parameters;                                        \
    static type(*const name##_copies[CTP_BACKEND_COUNT]) parameters = {                            \
        CTP_IF(adx, name##_adx),         CTP_IF(4x64, name##_4x64),                                \
        CTP_IF(5x51, name##_5x51),       CTP_IF(5x51_preshifted, name##_5x51_preshifted),          \
        CTP_IF(10x25, name##_10x25),     CTP_IF(avx2, name##_avx2),                                \
        CTP_IF(aarch64, name##_aarch64), CTP_IF(umaal, name##_umaal)};

#define CTP_DISPATCH_PROCEDURE(afterwards, name, parameters, arguments)                            \
    CTP_COPIES(void, name, parameters)                                                             \
    void name parameters {                                                                         \
        name##_copies[ctp_backend_current()] arguments;                                            \
        afterwards;                                                                                \
    }

#define CTP_DISPATCH_FUNCTION(afterwards, type, name, parameters, arguments)                       \
    CTP_COPIES(type, name, parameters)                                                             \
    type name parameters {                                                                         \
        const type result = name##_copies[ctp_backend_current()] arguments;                        \
        afterwards;                                                                                \
        return result;                                                                             \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* What to do afterwards. */
#define CTP_WIPE ctp_wipe_stack()
#define CTP_KEEP (void)0

#endif
