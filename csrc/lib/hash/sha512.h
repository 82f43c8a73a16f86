/* The definitions that every implementation of SHA-512 shares. The sigmas take vectors too. */
#define WORD_BITS 64
#include "hash/words.h"

#define ROUNDS 80
#define CONSTANTS ctp_sha512_constants
#define BIG_SIGMA_0(x) (ROTATE(x, 28) ^ ROTATE(x, 34) ^ ROTATE(x, 39))
#define BIG_SIGMA_1(x) (ROTATE(x, 14) ^ ROTATE(x, 18) ^ ROTATE(x, 41))
#define SMALL_SIGMA_0(x) (ROTATE(x, 1) ^ ROTATE(x, 8) ^ (x) >> 7)
#define SMALL_SIGMA_1(x) (ROTATE(x, 19) ^ ROTATE(x, 61) ^ (x) >> 6)
