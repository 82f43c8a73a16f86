/* A trace: all that a run shows to an observer of timing, as a list of events.
 *
 * The native follower and the emulator's hooks write it, compare.c reads it, and
 * ctperf/leaks/execution/recording.py mirrors this layout.
 */
#ifndef CTPERF_TRACE_H
#define CTPERF_TRACE_H

#include "scramble.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    EVENT_JUMP,       /* value: where control went, or how often a string instruction repeats */
    EVENT_BRANCH,     /* the same, for a conditional jump, which can be flipped */
    EVENT_ADDRESS,    /* value: an address that was read or written */
    EVENT_OPERAND,    /* value: an operand on which the instruction's time depends */
    EVENT_SYSCALL,    /* value: the number of a system call, or one of its arguments */
    EVENT_DECLASSIFY, /* the code made some bytes public */
    EVENT_CALL,       /* follows the jump that enters a function */
    EVENT_RETURN,     /* follows the jump that leaves it */
} event_kind;

typedef struct {
    uint64_t site; /* the instruction's address, then the kind in the low bits */
    uint64_t value;
} event;

/* A line of 64 bytes that the run touched, with one bit for each byte. */
typedef struct {
    uint64_t address, read, written;
} line;

enum {
    KIND_BITS = 3,
    DECLASSIFIED_BYTES = 1 << 20,
    MAX_FLIPS = 128,
    MAX_WATCHED = 1 << 17,
    MAX_LINES = 1 << 19,
};

typedef struct {
    /* Set before the run. */
    uint64_t limit;    /* stop after this many instructions */
    uint64_t skip;     /* events before this one reach the digest only... */
    uint64_t capacity; /* ...as do those for which there is no room */
    uint64_t replay;   /* how many bytes of `declassified` come from another run */
    uint64_t flip_count, watched_count;
    uint64_t notes_lines; /* whether to fill in `lines` */

    uint64_t instructions;
    uint64_t count;
    uint64_t digest; /* of every event, so that runs of any length can be compared */
    uint64_t declassified_length;
    uint64_t line_count; /* above MAX_LINES if some were lost */

    uint64_t flips[MAX_FLIPS];     /* the numbers of branch events to send the other way */
    uint64_t watched[MAX_WATCHED]; /* addresses of instructions, in order */
    uint8_t declassified[DECLASSIFIED_BYTES];
    uint32_t line_numbers[2 * MAX_LINES]; /* a hash table, counting from 1 */
    line lines[MAX_LINES];
    event events[];
} trace;

static inline uint64_t site_of(uint64_t address, event_kind kind) {
    return address << KIND_BITS | kind;
}

static inline unsigned kind_of(uint64_t site) {
    return site & ((1 << KIND_BITS) - 1);
}

static inline void trace_record(trace *t, uint64_t site, uint64_t value) {
    uint64_t slot = t->count++ - t->skip;
    if (slot < t->capacity) {
        t->events[slot].site = site;
        t->events[slot].value = value;
    }
    t->digest = scramble(scramble(t->digest + site) + value);
}

/* Start one of the run's calls. It comes from nowhere, so that it adds no caller to a finding. */
static inline void trace_enter(trace *t) {
    trace_record(t, site_of(0, EVENT_CALL), 0);
}

/* Whether the branch that is about to be recorded must go the other way. */
static inline bool trace_flips(const trace *t) {
    for (uint64_t i = 0; i < t->flip_count; i++) {
        if (t->flips[i] == t->count) {
            return true;
        }
    }
    return false;
}

static inline bool trace_watches(const trace *t, uint64_t instruction) {
    uint64_t low = 0, high = t->watched_count;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        *(t->watched[middle] <= instruction ? &low : &high) = middle;
    }
    return low < high && t->watched[low] == instruction;
}

static inline line *trace_line(trace *t, uint64_t address) {
    for (uint64_t slot = scramble(address); t->line_count <= MAX_LINES; slot++) {
        uint32_t *number = &t->line_numbers[slot % (2ULL * MAX_LINES)];
        if (!*number && ++t->line_count <= MAX_LINES) {
            *number = (uint32_t)t->line_count;
            t->lines[*number - 1].address = address;
        }
        if (*number && t->lines[*number - 1].address == address) {
            return &t->lines[*number - 1];
        }
    }
    return NULL;
}

/* Note which bytes an instruction touched. `read` takes those that the run had not yet written.
 * If any instructions are watched, it takes all that those touch instead, and nothing else. */
static inline void trace_access(trace *t, uint64_t instruction, uint64_t address, uint64_t length,
                                bool writes) {
    const bool watched = t->notes_lines && trace_watches(t, instruction);
    while (t->notes_lines && length > 0) {
        uint64_t start = address % 64, part = length < 64 - start ? length : 64 - start;
        uint64_t bytes = UINT64_MAX >> (64 - part) << start;
        line *touched = trace_line(t, address - start);
        if (!touched) {
            return;
        }
        if (watched) {
            touched->read |= bytes;
        } else if (!writes && !t->watched_count) {
            touched->read |= bytes & ~touched->written;
        }
        touched->written |= writes ? bytes : 0;
        address += part;
        length -= part;
    }
}

/* Log bytes that the code makes public at `address`. In a replay, replace them with those of the
 * other run instead: whatever still differs afterwards does not follow from them.
 * Returns whether `bytes` changed. */
static inline bool trace_declassify(trace *t, uint64_t address, uint8_t *bytes, uint64_t length) {
    const uint64_t label[2] = {address, length};
    uint64_t start = t->declassified_length;
    trace_record(t, site_of(address, EVENT_DECLASSIFY), 0);
    t->declassified_length += sizeof label + length;
    if (length > DECLASSIFIED_BYTES || t->declassified_length > DECLASSIFIED_BYTES) {
        return false;
    }
    uint8_t *entry = t->declassified + start, *logged = entry + sizeof label;
    if (t->declassified_length <= t->replay && memcmp(entry, label, sizeof label) == 0) {
        if (memcmp(bytes, logged, length) == 0) {
            return false;
        }
        memcpy(bytes, logged, length);
        return true;
    }
    t->replay = 0; /* The two runs have parted. */
    memcpy(entry, label, sizeof label);
    memcpy(logged, bytes, length);
    return false;
}

#endif
