/* Leaks that the linker puts in front of the library's own functions. */
#include <ctperf/backend.h>
#include <stdint.h>

static volatile uint32_t sink = 7;
static const volatile uint8_t table[256];

/* Each of these functions takes pointers only, and its second one points at a secret. */
#define PLANT(function)                                                                            \
    static void plant_##function(const uint8_t *secret);                                           \
    int __real_##function(void *, const void *, const void *, const void *);                       \
    int __wrap_##function(void *out, const void *secret, const void *third, const void *fourth) {  \
        plant_##function(secret);                                                                  \
        return __real_##function(out, secret, third, fourth);                                      \
    }                                                                                              \
    static void plant_##function(const uint8_t *secret)

PLANT(ctp_x25519_public_key) {
    if (ctp_backend_current() == CTP_BACKEND_10X25 && secret[0] == 0x42) {
        sink = 1;
    }
}

PLANT(ctp_scalar25519_reduce) {
    sink = table[secret[0]] + 7;
}

PLANT(ctp_scalar25519_muladd) {
    sink = secret[0] / sink + 7;
}

PLANT(ctp_scalar25519_inv) {
    sink = (uint32_t)(((unsigned __int128)secret[0] << 64) % sink) + 7;
}

/* Neither the proof nor Valgrind takes this instruction, so only a trace reaches the leak. */
PLANT(ctp_ristretto255_mul_base) {
    __asm__ volatile("mov %%cs, %%eax\n lsl %%eax, %%eax" ::: "eax", "cc");
    sink = table[secret[0]] + 7;
}
