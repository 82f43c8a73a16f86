/* An entry wraps one operation of the library in the signature that all audits and benchmarks call.
 *
 * Any bytes are a valid secret. An entry never looks at what it computes: even a returned bit goes
 * to out. ctperf/catalogue/ gives each entry's sizes and a valid public input.
 */
#ifndef CTPERF_CATALOGUE_ENTRY_H
#define CTPERF_CATALOGUE_ENTRY_H

#include <stddef.h>
#include <stdint.h>

#define UNUSED __attribute__((unused))
#define EXPORTED __attribute__((visibility("default")))

#define BUFFERS                                                                                    \
    UNUSED uint8_t *out, UNUSED const uint8_t *secret, UNUSED const uint8_t *public_input

typedef void catalogue_entry(BUFFERS, int backend);

/* Selects the back end. Traps if the build lacks it, rather than let an audit test another. */
void catalogue_use_backend(int backend);

/* Defines entry_<name>, which runs the block that follows on the given back end. */
#define ENTRY(name)                                                                                \
    static void run_##name(BUFFERS);                                                               \
    EXPORTED void entry_##name(BUFFERS, int backend) {                                             \
        catalogue_use_backend(backend);                                                            \
        run_##name(out, secret, public_input);                                                     \
    }                                                                                              \
    static void run_##name(BUFFERS)

/* Defines entry_control_<name>, which leaks on purpose and has no back end. */
#define CONTROL(name) EXPORTED void entry_control_##name(BUFFERS, UNUSED int backend)

#endif
