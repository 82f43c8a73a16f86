/* The public RSA functions. */
#include "bignum/dispatch.h"

#define OPERATION CTP_DISPATCH_BY_WORD
#include "operations.h"
