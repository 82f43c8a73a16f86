/* All of one prime-order curve as one translation unit, which is compiled once for each curve and
 * implementation. */
#include "arithmetic.h"

#include "ec/weierstrass/msm.h"

#include "group.h"
#include "signatures.h"

#undef FIELD
#define FIELD fp
#include "ec/field/descriptor.h"
#define FIELD fr
#include "ec/field/descriptor.h"
