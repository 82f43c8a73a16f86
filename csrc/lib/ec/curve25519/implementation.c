/* All of Curve25519 as one translation unit, which is compiled once for each implementation. */
#include "common/dispatch.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists. */
#define PROCEDURE(afterwards, name, parameters, arguments) void CTP_OF_BACKEND(name) parameters;
#define FUNCTION(afterwards, type, name, parameters, arguments)                                    \
    type CTP_OF_BACKEND(name) parameters;
/* NOLINTEND(bugprone-macro-parentheses) */
#include "operations.h"

#include "curve25519_field.h"
#include "curve25519_scalar.h"

#include "batch.h"
#include "ladder.h"
#include "verify.h"

#ifndef CTP_ON_IFMA
#include "elligator.h"
#include "raw_limbs.h"
#include "ristretto.h"
#include "sign.h"
#include "x25519.h"
#endif
