/* Erases secrets from buffers and from the stack. See <ctperf/wipe.h> and stack.h. */
#include "common/stack.h"

#include <ctperf/built.h>
#include <string.h>

/* The compiler cannot know what this points to, so it cannot drop the call. */
static void *(*const volatile fill)(void *, int, size_t) = memset;

void ctp_wipe(void *buffer, size_t length) {
    fill(buffer, 0, length);
}

/* With the frames of its callers, the small profile's stays within 4 KB on a 32-bit machine. */
CTP_DEFINE_STACK_WIPE(ctp_wipe_stack, CTP_SMALL && sizeof(void *) == 4 ? 3584 : 8192)
CTP_DEFINE_STACK_WIPE(ctp_wipe_frame, 768)
CTP_DEFINE_STACK_WIPE(ctp_wipe_kernel, 2048)
