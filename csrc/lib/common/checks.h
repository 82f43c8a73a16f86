/* Run-time assertions for the checking build (CMake's CTPERF_CHECKED), which is to this library
 * what VERIFY is to libsecp256k1. In any other build they compile to nothing.
 *
 * An assertion branches on secrets, so a checking build is not constant time. Never ship one.
 */
#ifndef CTPERF_CHECKS_H
#define CTPERF_CHECKS_H

#include <stddef.h>
#include <stdint.h>

#ifdef CTP_CHECKED
#define CTP_ASSERT(holds) ((holds) ? (void)0 : ctp_assertion_failed(__func__, #holds))
#else
#define CTP_ASSERT(holds) ((void)0)
#endif

/* Prints both strings, which never hold a value, and aborts. */
_Noreturn void ctp_assertion_failed(const char *where, const char *claim);

/* What a generated function requires of one operand. ctperf/codegen/checks.py writes these. */
typedef struct {
    size_t limb_bytes, lanes, count; /* limb i of lane j is word i * lanes + j */
    const struct ctp_limb_bounds {
        int shift;          /* its weight over that of the limb before, in bits */
        uint64_t low, high; /* its range */
        uint64_t digit;     /* the same limb of the largest value that the operand may have */
    } *limbs;
} ctp_bounds;

/* Asserts that operands `first` to `end` - 1 of an array or struct are within the bounds. */
void ctp_assert_bounds(const char *where, const void *operands, size_t first, size_t end,
                       const ctp_bounds *bounds);

#endif
