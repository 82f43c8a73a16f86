/* Finding the curve that a case names. */
#ifndef CTPERF_CHECK_CURVES_H
#define CTPERF_CHECK_CURVES_H

#include "check.h"

#include <ctperf/curve.h>
#include <ctperf/ecdsa.h>

const ctp_curve *curve_named(bytes name);
const ctp_ecdsa_curve *ecdsa_curve_named(bytes name);

#endif
