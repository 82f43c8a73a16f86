/* The format of an x86-64 instruction: its length and operand bytes, but not its meaning.
 *
 * That is all a follower needs, and it holds for extensions that no disassembler knows yet.
 */
#ifndef CTPERF_X86_DECODE_H
#define CTPERF_X86_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, REX = 0x40 };
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300 };

typedef struct {
    const uint8_t *start, *modrm, *immediate, *end; /* modrm is NULL if there is none */
    enum { LEGACY, VEX, EVEX } encoding;
    unsigned opcode; /* the map plus the opcode byte */
    uint8_t rex;     /* 0 if absent; also filled from a VEX or EVEX prefix */
    uint8_t repeat;  /* 0xf2, 0xf3 or 0 */
    uint8_t segment; /* 0x64, 0x65 or 0 */
    bool operand16, address32;
    bool broadcasts; /* one element from memory */
    unsigned vector_bytes;
    unsigned reg, vvvv; /* register numbers, with their extension bits */
} instruction;

/* Returns the length, or 0 for what is invalid or leaves 64-bit user code. */
int x86_decode(instruction *out, const uint8_t *code);

/* What the instruction does to its memory operand, as a set of these, and to how many bytes. */
enum { READS = 1, WRITES = 2 };
unsigned x86_access(const instruction *in);
unsigned x86_access_bytes(const instruction *in);

static inline bool has_memory_operand(const instruction *in) {
    return in->modrm && *in->modrm < 0xc0;
}

static inline bool is_rip_relative(const instruction *in) {
    return in->modrm && (*in->modrm & 0xc7) == 0x05;
}

/* The middle field of ModRM, where it extends the opcode. */
static inline unsigned opcode_extension(const instruction *in) {
    return in->reg & 7;
}

#endif
