/* What the parts of the proof need of each other. */
#ifndef CTPERF_PROOF_PARTS_H
#define CTPERF_PROOF_PARTS_H

#include "state.h"

/* Returns up to 16 bytes of a register. A flag is one byte. */
static inline bits read_register(machine *m, const machine_register *which, size_t start,
                                 unsigned size) {
    const uint8_t *bytes = m->read_register(m, which);
    if (which->is_flag) {
        return bytes[which->bit / 8] >> which->bit % 8 & 1;
    }
    if (size <= 8 && start + 8 <= which->size) {
        uint64_t word;
        memcpy(&word, bytes + start, sizeof word);
        return word & (uint64_t)low_bytes(size);
    }
    bits value = 0;
    if (size == sizeof value) {
        memcpy(&value, bytes + start, sizeof value);
    } else {
        memcpy(&value, bytes + start, size);
    }
    return value;
}

/* ---- shadow.c ---- */

/* Both of these may touch all 16 bytes. Each array of marks has more of its page behind it. */
static inline bits read_marks(const uint8_t *marks, unsigned size) {
    if (size == 8) { /* as wide as the store that wrote them, which the CPU can then forward */
        uint64_t word;
        memcpy(&word, marks, sizeof word);
        return word;
    }
    if (size == 1) {
        return *marks;
    }
    bits all;
    memcpy(&all, marks, sizeof all);
    return all & low_bytes(size);
}

static inline void write_marks(uint8_t *marks, bits value, unsigned size) {
    if (size == 8) {
        memcpy(marks, &value, 8);
    } else if (size == 1) {
        *marks = (uint8_t)value;
    } else {
        value |= read_marks(marks, 16) & ~low_bytes(size);
        memcpy(marks, &value, sizeof value);
    }
}

/* Give `out`, which has its value and size, the marks of those bytes. */
void shadow_load(proof *p, uint64_t address, slot *out);
void shadow_store(proof *p, uint64_t address, const slot *value);
void shadow_declassify(proof *p, uint64_t address, uint64_t length);

/* Mark bytes that a secret may or may not have overwritten. */
void shadow_spread(proof *p, uint64_t address, uint64_t length, uint32_t from);

/* ---- terms.c ---- */

static inline term *term_at(proof *p, uint64_t number) {
    const bool is_kept = number && p->now.term_count - number < MAX_TERMS - MAX_SLOTS;
    return is_kept ? &p->terms[number % MAX_TERMS] : NULL;
}

/* Give `out` the term of an operation on other terms, and unmark the bits of it that cancel. */
void term_apply(proof *p, operation op, uint64_t imm, uint64_t a, uint64_t b, uint64_t c,
                slot *out);

/* Give `out` a term that stands for itself. Two with one `imm` are equal, unless it is 0. */
void term_invent(proof *p, operation op, uint64_t imm, slot *out);

/* Returns the term of any value, constants too. */
uint64_t term_of(proof *p, const slot *value);

/* Returns the origin that a secret has after it passes through the current instruction. */
uint32_t origin_after(proof *p, uint32_t parent);

/* Returns whichever of two origins is nearer to the input. */
static inline uint32_t nearer_origin(const proof *p, uint32_t first, uint32_t second) {
    return p->origins[second].depth < p->origins[first].depth ? second : first;
}

/* ---- cancel.c ---- */

/* Fill in a new term's linear form, and unmark the bits of `out` that it shows not to vary. */
void cancel_linear(proof *p, term *made, uint64_t number, slot *out);

/* Whether a term is the same on every value of the few bits that reach it. */
bool cancel_by_enumeration(proof *p, uint64_t number);

/* Narrow the least and greatest value that an address can have. */
void bound_address(proof *p, const slot *address, uint64_t *low, uint64_t *high);

/* ---- nodes.c ---- */

/* The values of `has_jumped`. */
enum { JUMPED_DIRECTLY = 1, JUMPED_INDIRECTLY };

void run_nodes(proof *p, machine *m, const site *s);

/* ---- alarms.c ---- */

/* Note that timing may reveal a value. If it turns out not to vary, its marks are cleared. */
void reveal(proof *p, slot *value, check_kind kind);

/* ---- validate.c ---- */

void remember_registers(proof *p, machine *m);

/* Whether the machine has done what the latest site's nodes computed, and nothing else. */
bool is_confirmed_by(proof *p, machine *m);

#endif
