/* Defines the public functions of <ctperf/dsa.h>, which call the implementation for the current
 * word size. */
#include "bignum/dispatch.h"

#define OPERATION CTP_DISPATCH_BY_WORD
#include "operations.h"
