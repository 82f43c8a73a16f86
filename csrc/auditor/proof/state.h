/* All that a proof keeps, in one block of memory with no pointers, so that processes can share it.
 *
 * Pages of it cost nothing until they are written. ctperf/leaks/execution/proof_state.py mirrors
 * the structures, and finds each array through proof_layout.
 */
#ifndef CTPERF_PROOF_STATE_H
#define CTPERF_PROOF_STATE_H

#include "proof.h"

#include <string.h>

__extension__ typedef unsigned __int128 bits;

/* As in ctperf/toolchain/lifter/ir.py, which says what they mean. */
typedef enum {
    OP_CONST,
    OP_GET,
    OP_LOAD,
    OP_CHANCE,
    OP_PLACED,
    OP_UNKNOWN,
    OP_EXTRACT,
    OP_PIECE,
    OP_ZEXT,
    OP_SEXT,
    OP_SIGNS,
    OP_LEFT,
    OP_RIGHT,
    OP_SRIGHT,
    OP_SHUFFLE,
    OP_SELECT,
    OP_XOR,
    OP_AND,
    OP_OR,
    OP_ADD,
    OP_SUB,
    OP_MULT,
    OP_DIV,
    OP_SDIV,
    OP_REM,
    OP_SREM,
    OP_EQUALS,
    OP_EQUAL,
    OP_LESS,
    OP_SLESS,
    OP_CARRY,
    OP_SCARRY,
    OP_SBORROW,
    OP_POPCOUNT,
    OP_CLZ,
    OP_CTZ,
    OP_PUT,
    OP_STORE,
    OP_CHECK,
    OP_JUMP,
    OP_REQUEST,
} operation;

/* In a term, this is the byte of input that imm numbers. */
#define OP_INPUT OP_GET

/* Why a run was not followed to its end. */
typedef enum {
    FOLLOWED,
    NOT_LIFTED,
    MISLIFTED, /* the CPU did not do what the nodes say */
    AT_LIMIT,
    OUT_OF_ROOM,
} proof_status;

enum {
    MAX_REGISTERS = 128,
    PAGE_BYTES = 4096,
    MAX_PAGES = 1 << 15,
    MAX_NODES = 1 << 23,
    MAX_SLOTS = 1 << 12, /* nodes of one instruction */
    MAX_ANSWERS = 1024,
    CODE_BYTES = 1024,
    MAX_SITES = 1 << 20,
    MAX_CONTEXTS = 1 << 20,
    MAX_ALARMS = 1 << 18,
    MAX_ORIGINS = 1 << 21,
    MAX_TERMS = 1 << 19,
    RECENT_TERMS = 1 << 16,
    MAX_DECISIONS = 1 << 12,
    MAX_DEPTH = 4096,
    MAX_SYMBOLS = 3,
};

typedef struct {
    uint8_t op, size, is_exact, unused[3];
    uint16_t a, b, c; /* slots: 0 for none, and n + 1 for node n */
    uint32_t padding;
    uint64_t imm, imm_high;
} node;

/* What a node computed on this run, and what it might compute on another.
 *
 * A bit that is not in `varies` is the same for all inputs that take this path. A bit that is not
 * in `secret` is the same for all of those that differ only in their secrets, and declassify the
 * same values. So `secret` is a subset of `varies`. */
typedef struct {
    bits value, varies, secret;
    uint64_t term;
    uint32_t origin, size;
} slot;

/* An instruction in its place. */
typedef struct {
    uint64_t address;
    uint64_t dead;   /* a bit for each register that it changes, though its nodes do not say so */
    uint64_t target; /* for OP_PLACED */
    uint32_t first_node, node_count, length;
    uint32_t successor;  /* the site that came next the last time */
    uint32_t runs;       /* that were compared with the CPU */
    uint32_t was_judged; /* it ran within an audited call */
} site;

/* A call stack: one call, and the context in which it was made. Context 0 is the empty stack. */
typedef struct {
    uint32_t parent, site;
} context;

/* A check that saw a varying value. If the value is not secret, it is a fork, and no leak. */
typedef struct {
    uint32_t site, context, origin;
    uint8_t kind, is_secret, is_judged;
    uint8_t sides; /* bit 0 if the value was ever zero, and bit 1 if it ever was not */
    uint64_t count;
    uint64_t instruction, term, value; /* the first time */
    uint64_t is_store;                 /* the instruction stores */
} alarm_record;

typedef struct {
    uint64_t alarm, term;
} decision;

/* An instruction that a secret passed through, and the one before it. Origin 0 is the input. */
typedef struct {
    uint32_t site, context, parent, depth;
    uint32_t variants; /* of the first origin at a place: how many more that place has */
} origin;

/* Modulo 2^width, a value is a constant plus these multiples of other terms. */
typedef struct {
    uint32_t width, count;
    uint64_t symbols[MAX_SYMBOLS], coefficients[MAX_SYMBOLS];
} linear_form;

/* How a varying value was computed. Terms are numbered from 1, and only the latest are kept. */
typedef struct {
    bits value, varies;
    uint64_t imm, operands[3];
    uint8_t op, size, is_secret, unused[5];
    linear_form form;
} term;

typedef struct {
    uint8_t varies[PAGE_BYTES], secret[PAGE_BYTES];
    uint64_t histories[PAGE_BYTES]; /* see shadow.c */
} shadow_page;

/* An entry of a hash table that numbers its keys from 1. See index.h. */
typedef struct {
    uint64_t key, more;
    uint64_t bucket;
} index_entry;

#define INDEX(capacity)                                                                            \
    struct {                                                                                       \
        uint32_t buckets[2 * (capacity)];                                                          \
        index_entry entries[capacity];                                                             \
    }

typedef struct {
    /* Set before a run. */
    uint64_t limit;          /* on instructions */
    uint64_t explains;       /* keep terms and origins, and use terms to cancel secrets */
    uint64_t spreads_stores; /* a store to a secret address marks all that it could reach */
    uint64_t draws_secrets;  /* RDRAND does */
    uint64_t checks;         /* a bit for each check_kind */
    uint64_t validations;    /* how many runs of each site are compared with the CPU */
    uint64_t register_count, word_bytes;
    uint64_t site_count, answer_count;

    /* Zero before a run. */
    uint64_t status;
    uint64_t wanted;      /* the address to be lifted */
    uint64_t code_length; /* of `code`, which starts there */
    uint64_t instructions, calls, is_judged, has_declassified;
    uint64_t requested_bytes; /* that the code itself marked as secret */
    uint64_t has_read_secret; /* from memory */
    uint64_t site, context, depth;
    uint64_t unbounded_store; /* the site of one whose reach was too wide to mark */
    uint64_t context_count, alarm_count, decision_count, origin_count, term_count, page_count;
    uint64_t input_count, draw_count, enumerated;
    uint64_t next_address, has_jumped, is_next_known, awaits_validation;
    uint64_t last_page_address, last_page;
} proof_header;

struct proof {
    proof_header now;
    machine_register registers[MAX_REGISTERS];
    uint8_t code[CODE_BYTES];
    site answers[MAX_ANSWERS];

    slot slots[MAX_SLOTS + 1];
    uint8_t before[MAX_REGISTERS][REGISTER_BYTES];
    struct {
        uint64_t address, context;
    } returns[MAX_DEPTH];
    decision decisions[MAX_DECISIONS];
    uint64_t recent_terms[RECENT_TERMS];

    INDEX(MAX_SITES) site_index;
    INDEX(MAX_CONTEXTS) context_index;
    INDEX(MAX_ALARMS) alarm_index;
    INDEX(MAX_ORIGINS) origin_index;
    INDEX(MAX_PAGES) page_index;

    node nodes[MAX_NODES];
    site sites[MAX_SITES];
    context contexts[MAX_CONTEXTS];
    alarm_record alarms[MAX_ALARMS];
    origin origins[MAX_ORIGINS];
    term terms[MAX_TERMS];
    shadow_page register_pages[MAX_REGISTERS * REGISTER_BYTES / PAGE_BYTES];
    shadow_page pages[MAX_PAGES];
};

static inline bits low_bits(unsigned count) {
    return count >= 128 ? ~(bits)0 : ((bits)1 << count) - 1;
}

static inline bits low_bytes(unsigned count) {
    static const uint64_t ones_then_zeros[4] = {UINT64_MAX, UINT64_MAX};
    bits mask;
    memcpy(&mask, (const uint8_t *)ones_then_zeros + 16 - count, sizeof mask);
    return mask;
}

#endif
