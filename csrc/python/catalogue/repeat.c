/* The loop that benchmarks time. The library and the implementations compared with it all use this
 * one. */
#include "entry.h"

/* Call the entry on count inputs in turn. The sizes are those of one call's buffers. */
EXPORTED void catalogue_repeat(catalogue_entry *entry, int backend, size_t count, uint8_t *out,
                               size_t out_bytes, const uint8_t *secrets, size_t secret_bytes,
                               const uint8_t *publics, size_t public_bytes) {
    for (size_t i = 0; i < count; i++) {
        entry(out + i * out_bytes, secrets + i * secret_bytes, publics + i * public_bytes, backend);
    }
}
