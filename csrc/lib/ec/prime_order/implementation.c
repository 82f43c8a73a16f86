/* One curve of prime order in one implementation, as one translation unit of static functions. */
#include "arithmetic.h"

#include "ec/weierstrass/msm.h"

#include "group.h"
#include "signatures.h"

#undef FIELD
#define FIELD fp
#include "ec/field/descriptor.h"
#define FIELD fr
#include "ec/field/descriptor.h"
