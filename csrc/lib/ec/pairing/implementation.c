/* One pairing curve in one implementation: its fields, its groups and its pairing. */
#include "fields.h"
#include "methods.h"
#include "ec/pairing_groups/groups.h"

#include <ctperf/built_curves.h>

CTP_DEFINE_CURVE(.name = CURVE_NAME, .g1 = &CTP_OF_CURVE(g1), .g2 = &CTP_OF_CURVE(g2),
                 .pairing = &CTP_OF_CURVE(pairing))
