/* How much memory an x86-64 instruction's operand spans, and whether it is read or written.
 *
 * No comparison of traces rests on this. It tells which bytes of a secret or a table were read.
 */
#include "x86_decode.h"

static bool among(unsigned opcode, const char *opcodes) {
    for (; *opcodes; opcodes++) {
        if ((uint8_t)*opcodes == (uint8_t)opcode) {
            return true;
        }
    }
    return false;
}

static unsigned integer_bytes(const instruction *in) {
    return in->rex & REX_W ? 8 : in->operand16 && in->encoding == LEGACY ? 2 : 4;
}

static unsigned element_bytes(const instruction *in) {
    return in->rex & REX_W ? 8 : 4;
}

static unsigned bytes_in_first_map(const instruction *in) {
    const unsigned opcode = in->opcode, extension = opcode_extension(in);
    if (opcode == 0x8f || (opcode == 0xff && extension > 1) || opcode >> 3 == 0xd8 >> 3) {
        return 8; /* the stack, jumps, and the commonest size of x87's */
    }
    return opcode == 0x63 ? 4 : opcode & 1 ? integer_bytes(in) : 1;
}

static unsigned bytes_after_0f(const instruction *in) {
    const unsigned opcode = in->opcode & 0xff, row = opcode >> 4;
    const bool is_scalar = in->repeat && (row == 5 || among(opcode, "\x10\x11\x2c\x2d\xc2"));
    if (among(opcode, "\xb0\xb6\xbe\xc0\x0d\x18") || row == 9) {
        return 1;
    }
    if (among(opcode, "\xb7\xbf\xc4")) {
        return 2;
    }
    if (row == 4 || row == 0xa || row == 0xb || among(opcode, "\xc1\xc3")) {
        return integer_bytes(in);
    }
    if (is_scalar && opcode != 0x5b) {
        return in->repeat == 0xf3 ? 4 : 8;
    }
    if (among(opcode, "\x2e\x2f")) {
        return in->operand16 ? 8 : 4;
    }
    if (among(opcode, "\x12\x13\x16\x17\xd6") || (opcode == 0x7e && in->repeat)) {
        return 8;
    }
    if (among(opcode, "\x2a\x6e\x7e")) {
        return element_bytes(in);
    }
    const bool is_mmx = in->encoding == LEGACY && !in->operand16 && !in->repeat;
    return is_mmx && row >= 6 && row != 0xc ? 8 : in->vector_bytes;
}

static unsigned bytes_after_0f38(const instruction *in) {
    const unsigned opcode = in->opcode & 0xff, row = opcode >> 4;
    if (row == 0xf) { /* MOVBE, CRC32, BMI and ADX */
        const bool may_be_narrow = opcode <= 0xf1;
        return opcode == 0xf0 && in->repeat ? 1
               : may_be_narrow              ? integer_bytes(in)
                                            : element_bytes(in);
    }
    if ((row == 2 || row == 3) && (opcode & 15) < 6) { /* widening loads, narrowing stores */
        return in->vector_bytes >> "\1\2\3\1\2\1"[opcode & 15];
    }
    if (among(opcode, "\x18\x19\x1a\x1b\x58\x59\x5a\x5b\x78\x79")) { /* broadcasts */
        return (row == 7 ? 1U : 4U) << (opcode & 3);
    }
    const bool is_scalar_fma = row >= 9 && row <= 0xb && (opcode & 9) == 9;
    return is_scalar_fma ? element_bytes(in) : in->vector_bytes;
}

static unsigned bytes_after_0f3a(const instruction *in) {
    const unsigned opcode = in->opcode;
    return among(opcode, "\x14\x20")           ? 1
           : among(opcode, "\x15")             ? 2
           : among(opcode, "\x0a\x17\x21")     ? 4
           : among(opcode, "\x0b")             ? 8
           : among(opcode, "\x16\x22\xf0")     ? element_bytes(in)
           : among(opcode, "\x18\x19\x38\x39") ? 16
           : among(opcode, "\x1a\x1b\x3a\x3b") ? 32
                                               : in->vector_bytes;
}

unsigned x86_access_bytes(const instruction *in) {
    if (in->broadcasts) {
        return element_bytes(in);
    }
    switch (in->opcode & ~0xffU) {
    case 0:
        return bytes_in_first_map(in);
    case MAP_0F:
        return bytes_after_0f(in);
    case MAP_0F38:
        return bytes_after_0f38(in);
    default:
        return bytes_after_0f3a(in);
    }
}

static bool only_writes(const instruction *in) {
    const unsigned opcode = in->opcode;
    switch (opcode & ~0xffU) {
    case 0:
        return among(opcode, "\x88\x89\x8f\xc6\xc7");
    case MAP_0F:
        return among(opcode, "\x11\x13\x17\x29\x2b\x7f\xc3\xd6\xe7") ||
               (among(opcode, "\x7e") && !in->repeat) ||
               (in->encoding == LEGACY && (opcode & 0xf0) == 0x90);
    case MAP_0F38:
        return among(opcode, "\x2e\x2f\x8a\x8b\x8e") || (among(opcode, "\xf1") && !in->repeat) ||
               (in->encoding == EVEX && in->repeat == 0xf3 && (opcode & 15) < 6);
    default:
        return among(opcode, "\x14\x15\x16\x17\x19\x1b\x1d\x39\x3b");
    }
}

static bool updates(const instruction *in) {
    const unsigned opcode = in->opcode, extension = opcode_extension(in);
    if (opcode >= MAP_0F) {
        return opcode < MAP_0F38 && among(opcode, "\xa4\xa5\xab\xac\xad\xb0\xb1\xb3\xbb\xc0\xc1");
    }
    return (opcode < 0x38 && !(opcode & 2)) || among(opcode, "\x86\x87\xc0\xc1\xd0\xd1\xd2\xd3") ||
           (among(opcode, "\x80\x81\x83") && extension != 7) ||
           (among(opcode, "\xf6\xf7") && extension >> 1 == 1) ||
           (among(opcode, "\xfe\xff") && extension < 2);
}

unsigned x86_access(const instruction *in) {
    if (in->opcode == (MAP_0F | 0x0d) || in->opcode == (MAP_0F | 0x18)) {
        return 0; /* a prefetch */
    }
    return only_writes(in) ? WRITES : updates(in) ? READS | WRITES : READS;
}
