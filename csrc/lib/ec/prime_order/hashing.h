/* The curve's suite of RFC 9380, if its declaration has one. There is no cofactor to clear. */
#ifndef PRIME_ORDER_HASHING_H
#define PRIME_ORDER_HASHING_H
#ifdef SUITE_HASH

#define MAP(name) ec_##name
#define MAP_PRIME fp
#include "ec/hash_to_curve/sswu.h"

static void ec_method_map(uint8_t *out, const uint8_t *u) {
    fp element;
    ec_projective p;
    fp_from_bytes(&element, u);
    ec_map_to_curve(&p.x, &p.y, &p.z, &element);
    ec_store(out, &p);
}

static void ec_method_hash(uint8_t *out, const uint8_t *message, size_t length, const uint8_t *tag,
                           size_t tag_length, int uniform) {
    const int count = uniform ? 2 : 1;
    ec_projective p;
    ec_hash_to_curve(&p.x, &p.y, &p.z, count, &SUITE_HASH, message, length, tag, tag_length);
    ec_store(out, &p);
}

#endif
#endif
