/* The flags in the top bits of an encoded point. They depend on how many bits the prime leaves
 * free.
 *
 *                         smaller y   larger y   infinity   uncompressed   its infinity
 *     three (Zcash)          100         101        110          000            010
 *     two (gnark-crypto)     10          11         01           00         all bytes zero
 *
 * With fewer, Zcash's flags take a byte of their own, in front.
 */
#ifndef PAIRING_GROUPS_FLAGS_H
#define PAIRING_GROUPS_FLAGS_H

#define SPARE_BITS (8 * FP_BYTES - FP_BITS)
#define FLAG_BYTES (SPARE_BITS < 2 ? 1 : 0)

enum {
    FLAGS = SPARE_BITS == 2 ? 0xc0 : 0xe0,
    FLAGS_SMALLER = 0x80,
    FLAGS_LARGER = SPARE_BITS == 2 ? 0xc0 : 0xa0,
    FLAGS_INFINITY = SPARE_BITS == 2 ? 0x40 : 0xc0,
    FLAGS_UNCOMPRESSED = 0,
    FLAGS_UNCOMPRESSED_INFINITY = SPARE_BITS == 2 ? 0 : 0x40,
};

#endif
