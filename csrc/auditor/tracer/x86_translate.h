/* The tracer's binary translator: it makes copies of basic blocks that record what they reveal.
 *
 * A copy holds the original instructions, so the real CPU runs every extension that it has. Before
 * each one that touches memory or divides, a probe stores the address or operands in `guest`. At
 * its end the copy jumps to a dispatcher with the next address in rax. Probes borrow only rax
 * and touch neither the flags nor the stack, and calls push their true return address.
 *
 * For example, the block `mov (%rdi,%rsi), %ecx; jmp next` becomes:
 *
 *     guest.rax = rax;  lea (%rdi,%rsi), %rax;  guest.probed[0] = rax;  rax = guest.rax
 *     mov (%rdi,%rsi), %ecx
 *     guest.rax = rax;  rax = next;  jmp dispatcher
 *
 * The dispatcher appends the probed address and the jump to the trace, and runs the copy of `next`.
 * This is the code cache of dynamic binary instrumentation, as in Bruening, "Efficient,
 * Transparent, and Comprehensive Runtime Code Manipulation" (MIT, 2004), but with no linking of
 * blocks.
 */
#ifndef CTPERF_X86_TRANSLATE_H
#define CTPERF_X86_TRANSLATE_H

#include "trace.h"

enum { MAX_PROBES = 256 };

typedef struct {
    uint64_t rax; /* while it is borrowed; first, for the dispatcher */
    uint64_t target;
    uint64_t probed[MAX_PROBES];
} guest_state;

extern guest_state guest;

typedef struct {
    uint64_t site;
    uint64_t mask;   /* the bits of the probed word that the instruction uses */
    uint64_t offset; /* what an address has beyond those */
    uint8_t access, bytes;
    uint8_t repeats; /* for a string instruction, how many probes further on its count is */
} probe;

typedef enum {
    ENDS_FULL, /* for lack of room */
    ENDS_JUMP,
    ENDS_BRANCH,
    ENDS_CALL,
    ENDS_RETURN,
    ENDS_REQUEST,     /* see <ctperf/declassify.h> */
    ENDS_SYSTEM_CALL, /* alone in its block, with probes of its number and six arguments */
} block_ending;

typedef struct block {
    struct block *next; /* in its bucket */
    uint64_t address, last_address;
    uint64_t exits; /* of a branch: the XOR of its two targets */
    const uint8_t *copy;
    block_ending ending;
    unsigned instructions, probe_count;
    probe probes[];
} block;

typedef void dispatcher(void);

/* Returns the block that was made for this address, if any. A process makes only one kind. */
const block *x86_known_block(uint64_t address);

const block *x86_translate(uint64_t address, dispatcher *dispatch);

/* The copy has one instruction, or one turn of a repeated one, and no probes. */
const block *x86_translate_step(uint64_t address, dispatcher *dispatch);

#endif
