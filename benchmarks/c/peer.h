/* C libraries behind the catalogue's entries. The layouts are those of csrc/python/catalogue/. */
#ifndef PEER_H
#define PEER_H

#include <stddef.h>
#include <stdint.h>

#define ENTRY(name)                                                                                \
    void entry_##name(uint8_t *out, const uint8_t *secret, const uint8_t *public_input, int backend)

#endif
