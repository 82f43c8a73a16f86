#include "common/cpu.h"
#include "common/tiers.h"

#include <stdatomic.h>

static const struct {
    const char *name;
    int built;
    ctp_tier tier;
    unsigned needs;
} BACKENDS[CTP_BACKEND_COUNT] = {
    [CTP_BACKEND_ADX] = {"adx", CTP_HAS_adx, CTP_TIER_TUNED, CTP_CPU_ADX | CTP_CPU_AVX2},
    [CTP_BACKEND_4X64] = {"4x64", CTP_HAS_4x64, CTP_TIER_W64, 0},
    [CTP_BACKEND_5X51] = {"5x51", CTP_HAS_5x51, CTP_TIER_W64, 0},
    [CTP_BACKEND_5X51_PRESHIFTED] = {"5x51-preshifted", CTP_HAS_5x51_preshifted, CTP_TIER_W64, 0},
    [CTP_BACKEND_10X25] = {"10x25.5", CTP_HAS_10x25, CTP_TIER_W32, 0},
    [CTP_BACKEND_AVX2] = {"avx2", CTP_HAS_avx2, CTP_TIER_W64, CTP_CPU_AVX2},
    [CTP_BACKEND_AARCH64] = {"aarch64", CTP_HAS_aarch64, CTP_TIER_TUNED, 0},
    [CTP_BACKEND_UMAAL] = {"umaal", CTP_HAS_umaal, CTP_TIER_TUNED, 0},
};

/* Fastest first. Without a carry flag, pre-shifting pays. */
static const ctp_backend PREFERENCE[] = {
    CTP_BACKEND_ADX,
    CTP_BACKEND_AVX2,
    CTP_BACKEND_AARCH64,
    CTP_BACKEND_UMAAL,
#ifdef __riscv
    CTP_BACKEND_5X51_PRESHIFTED,
#endif
    CTP_BACKEND_5X51,
    CTP_BACKEND_4X64,
    CTP_BACKEND_5X51_PRESHIFTED,
    CTP_BACKEND_10X25,
    CTP_BACKEND_COUNT,
};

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

ctp_tier ctp_tier_current(void) {
    return BACKENDS[ctp_backend_current()].tier;
}

int ctp_cpu_has(unsigned features) {
    const ctp_backend backend = ctp_backend_current();
    const int portable = BACKENDS[backend].tier != CTP_TIER_TUNED && !BACKENDS[backend].needs;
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
