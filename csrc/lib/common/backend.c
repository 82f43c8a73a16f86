/* Chooses the back end at run time, and remembers the choice. <ctperf/backend.h> has the contracts.
 */
#include "common/cpu.h"
#include "common/implementations.h"

#include <stdatomic.h>

#define ROW(suffix, number, name, impl, needs, ...)                                                \
    [number] = {name, CTP_HAS_##suffix, impl, needs},
static const struct {
    const char *name;
    int built;
    ctp_impl impl;
    unsigned needs;
} BACKENDS[CTP_BACKEND_COUNT] = {CTP_EACH_BACKEND(ROW, 0)};

/* Fastest first. */
#define NUMBER(suffix, number, ...) number,
static const ctp_backend PREFERENCE[] = {CTP_EACH_BACKEND(NUMBER, 0) CTP_BACKEND_COUNT};
_Static_assert(sizeof PREFERENCE == (CTP_BACKEND_COUNT + 1) * sizeof *PREFERENCE,
               "ctp_backend and ctperf/_params/backends.py must list the same back ends");

static atomic_int current = CTP_BACKEND_COUNT; /* none chosen yet */

static int exists(ctp_backend backend) {
    return (unsigned)backend < CTP_BACKEND_COUNT;
}

const char *ctp_backend_name(ctp_backend backend) {
    return exists(backend) ? BACKENDS[backend].name : NULL;
}

int ctp_backend_available(ctp_backend backend) {
    if (!exists(backend) || !BACKENDS[backend].built) {
        return 0;
    }
    return ctp_cpu_supports(BACKENDS[backend].needs);
}

ctp_backend ctp_backend_current(void) {
    int chosen = atomic_load_explicit(&current, memory_order_relaxed);
    if (chosen == CTP_BACKEND_COUNT) {
        const ctp_backend *best = PREFERENCE;
        while (!ctp_backend_available(*best)) {
            if (!exists(*best++)) {
                __builtin_trap(); /* It was built for another CPU, with no portable back end. */
            }
        }
        /* A choice that another thread has made meanwhile stands. */
        if (atomic_compare_exchange_strong(&current, &chosen, (int)*best)) {
            chosen = (int)*best;
        }
    }
    return (ctp_backend)chosen;
}

int ctp_backend_force(ctp_backend backend) {
    if (!exists(backend) || !BACKENDS[backend].built) {
        return 0;
    }
    atomic_store_explicit(&current, (int)backend, memory_order_relaxed);
    return 1;
}

int ctp_backend_select(ctp_backend backend) {
    return ctp_backend_available(backend) && ctp_backend_force(backend);
}

ctp_impl ctp_impl_current(void) {
    return BACKENDS[ctp_backend_current()].impl;
}

int ctp_cpu_has(unsigned features) {
    const ctp_backend backend = ctp_backend_current();
    const int portable = BACKENDS[backend].impl != CTP_IMPL_TUNED && !BACKENDS[backend].needs;
    const unsigned hidden = backend == CTP_BACKEND_AVX2 ? CTP_CPU_VAES | CTP_CPU_AVX512 : 0;
    return !portable && !(features & hidden) && ctp_cpu_supports(features);
}

static atomic_int ifma_forbidden;

int ctp_ifma_usable(void) {
    return CTP_HAS_adx && ctp_cpu_supports(CTP_CPU_IFMA) && !ifma_forbidden;
}

int ctp_backend_allow_ifma(int allowed) {
    const int was_usable = ctp_ifma_usable();
    ifma_forbidden = !allowed;
    return was_usable;
}
