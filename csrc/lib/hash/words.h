/* The word type and bitwise functions of SHA-1 and SHA-2. Define WORD_BITS, as 32 or 64, before
 * including this. */
#include "common/endian.h"
#include "hash/kernels.h"

#if WORD_BITS == 64
typedef uint64_t word;
#define WORDS words64
#define load_word load_be64
#else
typedef uint32_t word;
#define WORDS words32
#define load_word load_be32
#endif

#define BLOCK_BYTES (16 * sizeof(word))

/* To the right, for a word or a vector of them. */
#define ROTATE(x, bits) ((x) >> (bits) | (x) << (WORD_BITS - (bits)))

CTP_INLINE word choose(word condition, word x, word y) {
    return y ^ (condition & (x ^ y));
}

CTP_INLINE word majority(word x, word y, word z) {
    return y ^ ((x ^ y) & (y ^ z));
}
