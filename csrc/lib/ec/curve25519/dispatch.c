/* Defines the public Curve25519 functions, which call the implementation for the current back end.
 */
#include "common/dispatch.h"

#define PROCEDURE CTP_DISPATCH_PROCEDURE
#define FUNCTION CTP_DISPATCH_FUNCTION
#include "operations.h"
