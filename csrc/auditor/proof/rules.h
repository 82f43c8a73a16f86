/* The value of each operation, and the rule for which of its bits vary and which are secret.
 *
 * A rule may mark too many bits, never too few. The rules for sums are those of Vishwanathan et
 * al., "Sound, precise, and fast abstract interpretation with tristate numbers" (CGO 2022).
 */
#ifndef CTPERF_PROOF_RULES_H
#define CTPERF_PROOF_RULES_H

#include "state.h"

__extension__ typedef __int128 signed_bits;

#define RULE static inline __attribute__((always_inline))

RULE unsigned trailing_zeros(bits x) {
    const uint64_t low = (uint64_t)x, high = (uint64_t)(x >> 64);
    return low    ? (unsigned)__builtin_ctzll(low)
           : high ? 64U + (unsigned)__builtin_ctzll(high)
                  : 128;
}

RULE unsigned bit_length(bits x) {
    const uint64_t low = (uint64_t)x, high = (uint64_t)(x >> 64);
    return high  ? 128U - (unsigned)__builtin_clzll(high)
           : low ? 64U - (unsigned)__builtin_clzll(low)
                 : 0;
}

RULE unsigned population(bits x) {
    return (unsigned)(__builtin_popcountll((uint64_t)x) +
                      __builtin_popcountll((uint64_t)(x >> 64)));
}

RULE bits sign_bit(const slot *a) {
    return (bits)1 << (8 * a->size - 1) % 128;
}

/* Extend `x`, which is as wide as `a`, by its sign. */
RULE bits extended(bits x, const slot *a) {
    return (x ^ sign_bit(a)) - sign_bit(a);
}

RULE bits least(const slot *a) {
    return a->value & ~a->varies;
}

RULE bits most(const slot *a) {
    return a->value | a->varies;
}

/* The lowest set bit and all above it. */
RULE bits upwards(bits x) {
    return x | -x;
}

static inline bits signs_of(bits x, unsigned size, unsigned lane) {
    bits result = 0;
    for (unsigned n = 0; n * lane < size; n++) {
        result |= (x >> (8 * lane * (n + 1) - 1) & 1) << n;
    }
    return result;
}

static inline bits shuffled(bits x, bits indices) {
    bits result = 0;
    for (unsigned n = 0; n < 16; n++) {
        const unsigned index = (uint8_t)(indices >> 8 * n);
        result |= index < 16 ? (x >> 8 * index & 0xff) << 8 * n : 0;
    }
    return result;
}

/* Fill each lane in which any bit is set. Lanes of 0 bytes stand for one lane. */
static inline bits whole_lanes(bits x, uint64_t lane) {
    if (!lane || !x) {
        return x ? ~(bits)0 : 0;
    }
    bits result = 0;
    for (bits mask = low_bits(8 * (unsigned)lane); mask; mask = mask << 4 * lane << 4 * lane) {
        result |= x & mask ? mask : 0;
    }
    return result;
}

/* Where an operation that only moves bits puts those of `x` and `y`, which stand for a's and b's.
 * The same function moves values and their marks. */
RULE bits moved(operation op, uint64_t imm, const slot *a, const slot *b, bits x, bits y) {
    const bits count = b->value;
    switch (op) {
    case OP_EXTRACT:
        return x >> 8 * imm;
    case OP_PIECE:
        return x | y << 8 * a->size;
    case OP_SEXT:
        return extended(x, a);
    case OP_SIGNS:
        return signs_of(x, a->size, (unsigned)imm);
    case OP_LEFT:
        return count < 128 ? x << (unsigned)count : 0;
    case OP_RIGHT:
        return count < 128 ? x >> (unsigned)count : 0;
    case OP_SRIGHT:
        return (bits)((signed_bits)extended(x, a) >> (count < 128 ? (unsigned)count : 127));
    case OP_SHUFFLE:
        return shuffled(x, b->value);
    default:
        return x;
    }
}

/* Division by zero gives what RISC-V and SMT-LIB's unsigned operations give. */
static inline bits divided(operation op, const slot *a, const slot *b) {
    const bool is_remainder = op == OP_REM || op == OP_SREM;
    if (!b->value) {
        return is_remainder ? a->value : ~(bits)0;
    }
    if (op == OP_DIV || op == OP_REM) {
        return is_remainder ? a->value % b->value : a->value / b->value;
    }
    const signed_bits x = (signed_bits)extended(a->value, a),
                      y = (signed_bits)extended(b->value, b);
    if (y == -1) {
        return is_remainder ? 0 : -(bits)x;
    }
    return (bits)(is_remainder ? x % y : x / y);
}

/* The result has yet to be cut to its size. */
RULE bits value_of(operation op, uint64_t imm, const slot *a, const slot *b, const slot *c) {
    const bits x = a->value, y = b->value;
    switch (op) {
    case OP_UNKNOWN:
        return 0;
    case OP_SELECT:
        return x ? y : c->value;
    case OP_XOR:
        return x ^ y;
    case OP_AND:
        return x & y;
    case OP_OR:
        return x | y;
    case OP_ADD:
        return x + y;
    case OP_SUB:
        return x - y;
    case OP_MULT:
        return x * y;
    case OP_DIV:
    case OP_SDIV:
    case OP_REM:
    case OP_SREM:
        return divided(op, a, b);
    case OP_EQUALS:
        return ~whole_lanes(x ^ y, imm);
    case OP_EQUAL:
        return x == y;
    case OP_LESS:
        return x < y;
    case OP_SLESS:
        return (x ^ sign_bit(a)) < (y ^ sign_bit(a));
    case OP_CARRY:
        return ((x + y) & low_bytes(a->size)) < x;
    case OP_SCARRY:
        return (~(x ^ y) & (x ^ (x + y)) & sign_bit(a)) != 0;
    case OP_SBORROW:
        return ((x ^ y) & (x ^ (x - y)) & sign_bit(a)) != 0;
    case OP_POPCOUNT:
        return population(x);
    case OP_CLZ:
        return 8 * a->size - bit_length(x);
    case OP_CTZ:
        return x ? trailing_zeros(x) : 8 * a->size;
    default:
        return moved(op, imm, a, b, x, y);
    }
}

RULE bits sum_varies(const slot *a, const slot *b) {
    return ((least(a) + least(b)) ^ (most(a) + most(b))) | a->varies | b->varies;
}

RULE bits difference_varies(const slot *a, const slot *b) {
    return ((least(a) - most(b)) ^ (most(a) - least(b))) | a->varies | b->varies;
}

/* From the lowest bit that a varying bit can reach, up to the width of the largest product. */
RULE bits product_varies(const slot *a, const slot *b) {
    const unsigned through_a = trailing_zeros(a->varies) + trailing_zeros(most(b));
    const unsigned through_b = trailing_zeros(b->varies) + trailing_zeros(most(a));
    const unsigned lowest = through_a < through_b ? through_a : through_b;
    return low_bits(bit_length(most(a)) + bit_length(most(b))) & ~low_bits(lowest);
}

/* Whether x < y can go both ways, once `flip_a` and `flip_b` are XORed into a and b. */
RULE bool order_varies(const slot *a, bits flip_a, const slot *b, bits flip_b) {
    const bits x = a->value ^ flip_a, y = b->value ^ flip_b;
    return (x & ~a->varies) < (y | b->varies) && (x | a->varies) >= (y & ~b->varies);
}

/* Overflow is known if the signs rule it out, or if all three signs are known. */
RULE bool overflow_varies(const slot *a, const slot *b, bits can_overflow, bits result_varies) {
    return ((a->varies | b->varies | (can_overflow & result_varies)) & sign_bit(a)) != 0;
}

RULE bits varies_of(operation op, const node *n, const slot *a, const slot *b, const slot *c) {
    const bits all = ~(bits)0, either = a->varies | b->varies;
    switch (op) {
    case OP_UNKNOWN:
        return whole_lanes(either | c->varies, n->imm);
    case OP_LEFT:
    case OP_RIGHT:
    case OP_SRIGHT:
    case OP_SHUFFLE:
        if (!b->varies) {
            break;
        }
        return !n->is_exact     ? all
               : op == OP_LEFT  ? upwards(most(a))
               : op == OP_RIGHT ? low_bits(bit_length(most(a)))
                                : all;
    case OP_SELECT:
        if (!a->varies) {
            return a->value ? b->varies : c->varies;
        }
        return n->is_exact ? b->varies | c->varies | (b->value ^ c->value) : all;
    case OP_XOR:
        return either;
    case OP_AND:
        return either & most(a) & most(b);
    case OP_OR:
        return either & ~least(a) & ~least(b);
    case OP_ADD:
        return sum_varies(a, b);
    case OP_SUB:
        return difference_varies(a, b);
    case OP_MULT:
        return product_varies(a, b);
    case OP_DIV:
    case OP_SDIV:
    case OP_REM:
    case OP_SREM:
        return all;
    case OP_EQUALS:
        return whole_lanes(either, n->imm) & ~whole_lanes((a->value ^ b->value) & ~either, n->imm);
    case OP_EQUAL:
        return ((a->value ^ b->value) & ~either) == 0;
    case OP_LESS:
        return order_varies(a, 0, b, 0);
    case OP_SLESS:
        return order_varies(a, sign_bit(a), b, sign_bit(a));
    case OP_CARRY:
        return order_varies(a, low_bits(8 * a->size), b, 0);
    case OP_SCARRY:
        return overflow_varies(a, b, ~(a->value ^ b->value), sum_varies(a, b));
    case OP_SBORROW:
        return overflow_varies(a, b, a->value ^ b->value, difference_varies(a, b));
    case OP_POPCOUNT:
        return low_bits(bit_length(population(most(a))));
    case OP_CLZ:
        return bit_length(a->varies) < bit_length(least(a)) ? 0 : 0xff;
    case OP_CTZ:
        return trailing_zeros(a->varies) > trailing_zeros(least(a)) ? 0 : 0xff;
    default:
        break;
    }
    return moved(op, n->imm, a, b, a->varies, b->varies);
}

/* The bits that a secret one could reach, whatever values the varying public bits have. */
RULE bits reach_of(operation op, const node *n, const slot *a, const slot *b, const slot *c) {
    const bits all = ~(bits)0, either = a->secret | b->secret;
    const bool has_control = op >= OP_LEFT && op <= OP_SHUFFLE;
    if (op == OP_UNKNOWN || op == OP_EQUALS) {
        return whole_lanes(either | c->secret, n->imm);
    }
    if (op <= OP_SHUFFLE) {
        return has_control && b->varies ? all : moved(op, n->imm, a, b, a->secret, b->secret);
    }
    if (op == OP_SELECT) {
        return a->secret ? all : a->varies ? b->secret | c->secret : (a->value ? b : c)->secret;
    }
    return op <= OP_OR ? either : op <= OP_MULT ? upwards(either) : all;
}

/* `op` is that of the node. Given as a constant, it selects one rule when this is compiled. */
RULE void apply_rule(operation op, const node *n, const slot *a, const slot *b, const slot *c,
                     slot *out) {
    const bits mask = low_bytes(n->size);
    out->value = value_of(op, n->imm, a, b, c) & mask;
    out->varies = out->secret = 0;
    if (a->varies | b->varies | c->varies) {
        out->varies = varies_of(op, n, a, b, c) & mask;
    }
    if (a->secret | b->secret | c->secret) {
        const bits public =
            (a->varies ^ a->secret) | (b->varies ^ b->secret) | (c->varies ^ c->secret);
        out->secret = public ? out->varies & reach_of(op, n, a, b, c) : out->varies;
    }
}

#endif
