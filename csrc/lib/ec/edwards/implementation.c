/* All of one twisted Edwards curve as one translation unit, which is compiled once for each curve
 * and implementation. */
#include "ec/curves/methods.h"

#include "edwards_field.h"
#include "edwards_scalar.h"

#define INVERSION_BITS FP_BITS

#define FIELD fp
#include "ec/field/prime.h"
#define FIELD fp
#include "ec/field/descriptor.h"

#define FIELD fr
#include "ec/field/prime.h"
#define FIELD fr
#include "ec/field/descriptor.h"

#include "encoding.h"
#include "msm.h"
#include "multiply.h"

#define METHOD(name) method_##name

CTP_DESCRIPTOR(ctp_group, g1) = {
    .coordinates = &CTP_OF_CURVE(fp),
    .scalars = &CTP_OF_CURVE(fr),
    .wipe = ctp_wipe_stack,
    CTP_GROUP_METHODS(METHOD),
    .mul_vartime = method_mul_vartime,
};

CTP_DEFINE_CURVE(.name = EDWARDS_NAME, .g1 = &CTP_OF_CURVE(g1))
