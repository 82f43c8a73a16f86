/* The measuring loop of the timing audit.
 *
 * The caller lays out the inputs of both classes in run order, so nothing here knows, or branches
 * on, the class of a call. Each call runs between two fenced reads of the timer.
 */
#ifndef CTPERF_MEASURE_H
#define CTPERF_MEASURE_H

#include <stddef.h>
#include <stdint.h>

enum { MEASURE_ARGUMENTS = 12 };

/* Before call i, `length` bytes go from source + i * stride to destination. */
typedef struct {
    uint8_t *destination;
    const uint8_t *source;
    size_t stride;
    size_t length;
} measure_copy;

/* The timer: the time-stamp counter, the virtual counter, or else the system's nanoseconds. */
uint64_t measure_now(void);

/* Zeroed pages between two that fault, so that a target's overrun cannot reach the harness.
 * Returns NULL if there is no room. They last as long as the process. */
uint8_t *measure_guarded_pages(size_t length);

/* Call a function that takes up to MEASURE_ARGUMENTS words. It ignores those it does not take. */
uintptr_t measure_invoke(void *function, const uintptr_t *arguments);

/* Time `count` calls. Call i takes the MEASURE_ARGUMENTS words at arguments + i * stride. */
void measure_native(void *function, const uintptr_t *arguments, size_t stride,
                    const measure_copy *copies, size_t copy_count, uint64_t *ticks, size_t count);

/* Time a Python callable on each tuple of the list `inputs`, and put what it returns in the list
 * `outputs`, of the same length. Returns how many calls were made in full; if one raised, the
 * exception takes the place of its output. */
size_t measure_python(void *callable, void *inputs, void *outputs, uint64_t *ticks);

#endif
