/* The fields, groups and pairing of one curve as one translation unit, which is compiled once for
 * each curve and implementation. */
#include "fields.h"
#include "methods.h"
#include "ec/pairing_groups/groups.h"

#include <ctperf/built_curves.h>

CTP_DEFINE_CURVE(.name = CURVE_NAME, .g1 = &CTP_OF_CURVE(g1), .g2 = &CTP_OF_CURVE(g2),
                 .pairing = &CTP_OF_CURVE(pairing))
