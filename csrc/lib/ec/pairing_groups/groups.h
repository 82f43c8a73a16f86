/* Instantiates group.h for G1 and for G2. ctperf/codegen/pairing_groups.py writes their constants.
 */
#ifndef PAIRING_GROUPS_H
#define PAIRING_GROUPS_H

#include "common/template.h"

#define SCALAR fr

#define GROUP g1
#define FIELD fp
#include "group.h"
#undef GROUP
#undef FIELD

#define GROUP g2
#if TWIST_DEGREE == 2
#define FIELD fp2
#else
#define FIELD fp
#endif
#include "group.h"
#undef GROUP
#undef FIELD

#undef SCALAR

#endif
