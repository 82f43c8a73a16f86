/* Dispatch for big integers, RSA and DSA, which have one implementation for each word size: the
 * back end "10x25.5" runs the 32-bit one. Each folder lists its functions once, in operations.h. */
#ifndef CTPERF_BIGNUM_DISPATCH_H
#define CTPERF_BIGNUM_DISPATCH_H

#include "common/dispatch.h"

#define CTP_HAS_THIS_WORD (FE_WORD_BITS == 32 || CTP_HAS_64_BIT_WORDS)
#define CTP_WORD_IMPL(name) CTP_JOIN(name, FE_WORD_BITS)

#if CTP_HAS_64_BIT_WORDS
#define CTP_CURRENT_WORD_IMPL(name)                                                                \
    (ctp_backend_current() == CTP_BACKEND_10X25 ? name##_32 : name##_64)
#else
#define CTP_CURRENT_WORD_IMPL(name) name##_32
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists. */
#define CTP_DECLARE_WORD_IMPL(type, name, parameters, arguments)                                   \
    type CTP_WORD_IMPL(name) parameters;

#define CTP_DISPATCH_BY_WORD(type, name, parameters, arguments)                                    \
    type name##_32 parameters, name##_64 parameters;                                               \
    type name parameters {                                                                         \
        const type result = CTP_CURRENT_WORD_IMPL(name) arguments;                                 \
        ctp_wipe_bignum_stack();                                                                   \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* ctp_wipe_stack, for the deeper stacks of big integers. */
void ctp_wipe_bignum_stack(void);

#endif
