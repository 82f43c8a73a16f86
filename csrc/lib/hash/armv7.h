/* 64-bit words in ARMv7's NEON registers. GCC moves a uint64x1_t to two core registers whenever it
 * computes with one, so these are typed as bytes and the arithmetic is named in assembly. */
#include <arm_neon.h>

typedef uint8x8_t doubleword;

/* To the right. */
#define ROTATE_DOUBLEWORD(x, bits)                                                                 \
    __extension__({                                                                                \
        doubleword rotated;                                                                        \
        __asm__("vshl.i64 %P0, %P1, %2\n\tvsri.64 %P0, %P1, %3"                                    \
                : "=&w"(rotated)                                                                   \
                : "w"(x), "n"(64 - (bits)), "n"(bits));                                            \
        rotated;                                                                                   \
    })

CTP_INLINE CTP_FOR_NEON doubleword add_doublewords(doubleword a, doubleword b) {
    doubleword sum;
    __asm__("vadd.i64 %P0, %P1, %P2" : "=w"(sum) : "w"(a), "w"(b));
    return sum;
}
