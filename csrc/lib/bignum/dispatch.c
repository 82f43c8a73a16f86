/* The public big-integer functions. */
#include "bignum/dispatch.h"

#include <ctperf/wipe.h>

#define OPERATION CTP_DISPATCH_BY_WORD
#include "operations.h"

__attribute__((noinline)) void ctp_wipe_bignum_stack(void) {
    uint8_t used[20480];
    ctp_wipe(used, sizeof used);
}
