/* Wiping the stack that a finished call used. This also removes the secrets that a compiler or the
 * generated assembly spilled, which no variable names. The sizes cover optimised builds. */
#ifndef CTPERF_STACK_H
#define CTPERF_STACK_H

#include <ctperf/wipe.h>

/* After a whole operation. */
void ctp_wipe_stack(void);

/* After one function that calls no other. */
void ctp_wipe_frame(void);

/* After a kernel of a hash or a cipher that keeps a schedule or vectors on the stack. */
void ctp_wipe_kernel(void);

/* Defines `void name(void)`, for operations that use another amount. */
#define CTP_DEFINE_STACK_WIPE(name, bytes)                                                         \
    void name(void) {                                                                              \
        unsigned char used[bytes];                                                                 \
        ctp_wipe(used, sizeof used);                                                               \
    }

#endif
