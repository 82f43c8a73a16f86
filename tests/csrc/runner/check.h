/* The operations that the vector runner knows. */
#ifndef CTPERF_CHECK_H
#define CTPERF_CHECK_H

#include "subjects.h"

#include <stddef.h>
#include <stdint.h>

#define ANY_LENGTH SIZE_MAX

typedef struct {
    uint8_t *data;
    size_t length;
} bytes;

typedef enum { ONCE, REPEATED } occurrence;

typedef struct {
    const char *name;
    /* The list of inputs ends with one whose data is NULL. */
    void (*run)(uint8_t *out, const bytes *in);
    size_t out_length;
    size_t in_lengths[8]; /* ends with 0 */
    occurrence inputs;
} operation;

/* Each ends with an entry whose name is NULL. */
#define DECLARE(subject) extern const operation subject[];
EACH_SUBJECT(DECLARE)

/* How much to write, for an operation whose out_length is ANY_LENGTH. */
size_t expected_length(void);

/* Ends the run: the case is malformed. */
_Noreturn void refuse(const char *cause);

/* Zeroed heap memory of exactly this size. Exits if there is none. */
void *allocate(size_t length);

#endif
