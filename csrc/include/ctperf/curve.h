/* The curves of this build. <ctperf/built_curves.h> declares each by name, such as ctp_curve_p256,
 * and a program links only those that it names. */
#ifndef CTPERF_CURVE_H
#define CTPERF_CURVE_H

#include <ctperf/group.h>
#include <ctperf/pairing.h>

typedef struct {
    const char *name;           /* such as "P-256" or "BLS12-381" */
    const ctp_group *g1;        /* the points over the prime field */
    const ctp_group *g2;        /* NULL without a pairing */
    const ctp_pairing *pairing; /* likewise */
} ctp_curve;

/* Returns the curve at an index, or NULL past the last. Calling this links every curve. */
const ctp_curve *ctp_curve_at(size_t index);

#endif
