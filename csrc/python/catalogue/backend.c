/* The catalogue holds its own copy of the library, and so its own choice of back end. */
#include "entry.h"

#include <ctperf/backend.h>
#include <ctperf/built_curves.h>

void catalogue_use_backend(int backend) {
    if (!ctp_backend_force((ctp_backend)backend)) {
        __builtin_trap();
    }
}

/* NULL past the last back end. */
EXPORTED const char *catalogue_backend_name(int backend) {
    return ctp_backend_name((ctp_backend)backend);
}

EXPORTED int catalogue_backend_available(int backend) {
    return ctp_backend_available((ctp_backend)backend);
}

/* The fastest available, until an entry is called. */
EXPORTED int catalogue_backend_current(void) {
    return (int)ctp_backend_current();
}

#define C_NAME(curve) #curve,

/* A curve's name in C, or its usual one. NULL past the last curve. */
EXPORTED const char *catalogue_curve_name(int index, int usual) {
    static const char *const names[] = {CTP_EACH_CURVE(C_NAME) NULL};
    const ctp_curve *curve = ctp_curve_at((size_t)index);
    return !curve ? NULL : usual ? curve->name : names[index];
}
