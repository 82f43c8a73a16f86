/* Defines the public functions of <ctperf/bignum.h>, which call the implementation for the current
 * word size and then wipe the stack. */
#include "bignum/dispatch.h"

#include <ctperf/wipe.h>

#define OPERATION CTP_DISPATCH_BY_WORD
#include "operations.h"

__attribute__((noinline)) CTP_DEFINE_STACK_WIPE(ctp_wipe_bignum_stack, 20480)
