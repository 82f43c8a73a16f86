/* What the parts of the driver need of each other. */
#ifndef CTPERF_DRIVER_H
#define CTPERF_DRIVER_H

#include "../proof/proof.h"
#include "trace.h"

#include <ctperf/declassify.h>

/* A function ignores the arguments that it does not take, so one type fits all. */
enum { MAX_ARGUMENTS = 12 };
typedef uintptr_t word;
typedef word audited_function(word, word, word, word, word, word, word, word, word, word, word,
                              word);

/* Valgrind's client requests. */
enum { IS_VALGRIND_RUNNING = 0x1001, SILENCE_REPORTS = 0x1801, MAKE_UNDEFINED = 0x4d430001 };

#ifndef CTPERF_REQUEST_MARKER
#define ctperf_request(code, first, second) ((size_t)0)
#endif

/* ---- driver.c ---- */

/* End the job: the call cannot be traced to its end, for this reason. */
_Noreturn void give_up(const char *reason);

bool has_other_threads(void);

/* ---- randomness.c ---- */

typedef struct {
    uint64_t state;
    uint64_t is_marked; /* for Valgrind */
    uint64_t drawn;     /* bytes so far */
} random_stream;

/* The source of all that the audited code takes for the system's secret randomness. */
extern random_stream *randomness;

void find_system_functions(void);

/* If a system call gave `length` random bytes, replace them. */
void replay_system_call(uint64_t number, const uint64_t arguments[3], long length);

/* ---- x86_follow.c ---- */

/* Returns a stand-in that runs `function` and records it. Call the stand-in once. */
audited_function *follow(audited_function *function, trace *into);

/* ---- x86_system_calls.c ---- */

#define STARTS_TASK "it starts a thread or a process, which cannot be followed"

unsigned system_call_arity(uint64_t number);
bool starts_task(uint64_t number);

/* ---- ../proof/x86_machine.c ---- */

/* What a child sends in place of a wait status, to have code lifted. One byte answers it. */
enum { LIFT_QUESTION = -1 };

typedef struct {
    proof *state;
    int lifter; /* a socket */
    bool is_judged;
    uint64_t result, arguments[MAX_ARGUMENTS]; /* where the marks of these words are kept */
} proved_call;

/* Returns a stand-in that runs `function` under the proof. Call the stand-in once. */
audited_function *step_through(audited_function *function, const proved_call *call);

#endif
