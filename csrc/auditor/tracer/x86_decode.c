#include "x86_decode.h"

#include <stddef.h>

/* What follows each opcode, sixteen to a row as in the processor manuals:
 *   .  nothing        b  1 byte     z  2 or 4 bytes       m  ModRM
 *   x  refused        w  2 bytes    v  2, 4 or 8 bytes    M  ModRM and b
 *   o  an address     e  3 bytes    d  4 bytes            Z  ModRM and z
 *   t  ModRM, and b or z if the instruction is a TEST
 */
static const char formats[] = "mmmmbzxxmmmmbzxx"
                              "mmmmbzxxmmmmbzxx"
                              "mmmmbzxxmmmmbzxx"
                              "mmmmbzxxmmmmbzxx"
                              "xxxxxxxxxxxxxxxx"
                              "................"
                              "xxxmxxxxzZbM...."
                              "bbbbbbbbbbbbbbbb"
                              "MZxMmmmmmmmmmmmm"
                              "..........x....."
                              "oooo....bz......"
                              "bbbbbbbbvvvvvvvv"
                              "MMw.xxMZe.xx.bxx"
                              "mmmmxxx.mmmmmmmm"
                              "bbbbbbbbddxb...."
                              "x.xx..tt......mm"
                              /* After 0F. */
                              "mmmmx.....x.xm.x"
                              "mmmmmmmmmmmmmmmm"
                              "xxxxxxxxmmmmmmmm"
                              "....xxx.xxxxxxxx"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "MMMMmmm.xmxxmmmm"
                              "dddddddddddddddd"
                              "mmmmmmmmmmmmmmmm"
                              "...mMmxx...mMmmm"
                              "mmmmmmmmmmMmmmmm"
                              "mmMmMMMm........"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm";

enum { LONGEST = 15 };

static const uint8_t *read_prefixes(instruction *in, const uint8_t *next) {
    for (; next < in->start + LONGEST; next++) {
        uint8_t byte = *next;
        if (byte == 0x66) {
            in->operand16 = true;
        } else if (byte == 0x67) {
            in->address32 = true;
        } else if (byte == 0xf2 || byte == 0xf3) {
            in->repeat = byte;
        } else if (byte == 0x64 || byte == 0x65) {
            in->segment = byte;
        } else if ((byte & 0xf0) != REX && (byte & 0xe7) != 0x26 && byte != 0xf0) {
            break;
        }
        in->rex = (byte & 0xf0) == REX ? byte : 0; /* It counts only directly before the opcode. */
    }
    return next;
}

/* VEX and EVEX hold the REX bits and a third register, inverted, and the older prefixes. */
static const uint8_t *read_vector_opcode(instruction *in, const uint8_t *next) {
    bool brief = next[0] == 0xc5;
    uint8_t first = next[1], second = brief ? first & 0x7f : next[2];
    unsigned map = brief ? 1 : first & 0x1f;
    in->encoding = next[0] == 0x62 ? EVEX : VEX;
    in->rex = REX | ((first ^ 0xff) >> 5 & (brief ? REX_R : 7)) | (second >> 4 & REX_W);
    in->vvvv = (second ^ 0xffU) >> 3 & 15;
    in->operand16 = (second & 3) == 1;
    in->repeat = (second & 3) == 2 ? 0xf3 : (second & 3) == 3 ? 0xf2 : 0;
    in->vector_bytes = second & 4 ? 32 : 16;
    if (in->encoding == EVEX) {
        bool rounds = next[3] & 0x10 && next[5] >= 0xc0; /* The length field then holds a mode. */
        in->broadcasts = next[3] & 0x10 && !rounds;
        map &= 15;
        in->reg = first & 0x10 ? 0 : 16;
        in->vvvv |= next[3] & 8 ? 0 : 16;
        in->vector_bytes = rounds || next[3] & 0x40 ? 64 : next[3] & 0x20 ? 32 : 16;
    }
    next += in->encoding == EVEX ? 4 : brief ? 2 : 3;
    in->opcode = map << 8 | *next;
    return next + 1;
}

static const uint8_t *read_opcode(instruction *in, const uint8_t *next) {
    if (*next == 0xc4 || *next == 0xc5 || *next == 0x62) {
        return read_vector_opcode(in, next);
    }
    if (*next == 0x0f) {
        next++;
        in->opcode = *next == 0x38 ? MAP_0F38 : *next == 0x3a ? MAP_0F3A : MAP_0F;
        next += in->opcode != MAP_0F;
    }
    in->opcode |= *next;
    return next + 1;
}

static int format_of(const instruction *in) {
    switch (in->opcode >> 8) {
    case 0:
        return in->encoding == LEGACY ? formats[in->opcode] : 'x';
    case 1:
        if (in->encoding == LEGACY || in->opcode == (MAP_0F | 0x77)) {
            return formats[in->opcode];
        }
        return formats[in->opcode] == 'M' ? 'M' : 'm';
    case 2:
    case 5:
    case 6:
        return 'm';
    case 3:
        return 'M';
    default:
        return 'x';
    }
}

static const uint8_t *read_modrm(instruction *in, const uint8_t *next) {
    in->modrm = next++;
    unsigned mode = *in->modrm >> 6, base = *in->modrm & 7;
    in->reg |= (*in->modrm >> 3 & 7) | (in->rex & REX_R ? 8 : 0);
    if (mode != 3 && base == 4) {
        base = *next++ & 7;
    }
    return next + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

static int immediate_bytes(const instruction *in, int format) {
    int word = in->operand16 && !(in->rex & REX_W) ? 2 : 4;
    switch (format) {
    case 'b':
    case 'M':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'z':
    case 'Z':
        return word;
    case 'v':
        return in->rex & REX_W ? 8 : word;
    case 'o':
        return in->address32 ? 4 : 8;
    case 't':
        return opcode_extension(in) > 1 ? 0 : in->opcode & 1 ? word : 1;
    default:
        return 0;
    }
}

/* AMD's XOP, transactions, and far calls and jumps. */
static bool is_refused(const instruction *in) {
    unsigned extension = opcode_extension(in);
    return ((in->opcode == 0x8f || in->opcode == 0xc7) && extension != 0) ||
           (in->opcode == 0xff && (extension == 3 || extension == 5));
}

int x86_decode(instruction *out, const uint8_t *code) {
    *out = (instruction){.start = code, .vector_bytes = 16};
    const uint8_t *next = read_opcode(out, read_prefixes(out, code));
    int format = format_of(out);
    if (format == 'm' || format == 'M' || format == 'Z' || format == 't') {
        next = read_modrm(out, next);
    }
    out->immediate = next;
    out->end = next + immediate_bytes(out, format);
    ptrdiff_t length = out->end - code;
    return format == 'x' || is_refused(out) || length > LONGEST ? 0 : (int)length;
}
