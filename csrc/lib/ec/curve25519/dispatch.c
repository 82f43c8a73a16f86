/* The public Curve25519 functions. */
#include "common/dispatch.h"

#define PROCEDURE CTP_DISPATCH_PROCEDURE
#define FUNCTION CTP_DISPATCH_FUNCTION
#include "operations.h"
