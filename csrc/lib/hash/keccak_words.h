/* Keccak with each lane in an ordinary word. See keccak.h for what the includer defines. */
#include "common/endian.h"

typedef uint64_t lane;

#define LOAD load_le64
#define STORE store_le64
#define CONSTANT(pointer) (*(pointer))
#define XOR(a, b) ((a) ^ (b))
#define XOR3(a, b, c) ((a) ^ (b) ^ (c))
#define CHI(a, b, c) ((a) ^ (~(b) & (c)))
#define ROTATED(a, bits) ((a) << (bits) | (a) >> (64 - (bits)))
#define XOR_ROTATED(a, b) ((a) ^ ROTATED(b, 1))
#define ROTATED_XOR(a, b, bits) ROTATED((a) ^ (b), bits)
#include "hash/keccak.h"
