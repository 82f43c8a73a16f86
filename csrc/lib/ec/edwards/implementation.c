/* One twisted Edwards curve in one implementation, as one translation unit of static functions. */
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

CTP_DESCRIPTOR(ctp_group, g1) = {
    .coordinates = &CTP_OF_CURVE(fp),
    .scalars = &CTP_OF_CURVE(fr),
    .wipe = ctp_wipe_stack,
    .identity = method_identity,
    .generator = method_generator,
    .from_xy = method_from_xy,
    .decode_vartime = method_decode_vartime,
    .to_xy = method_to_xy,
    .encode = method_encode,
    .in_subgroup = method_in_subgroup,
    .equal = method_equal,
    .add = method_add,
    .neg = method_neg,
    .clear_cofactor = method_clear_cofactor,
    .mul_integer = method_mul_integer,
    .mul = method_mul,
    .mul_vartime = method_mul_vartime,
    .mul_generator = method_mul_generator,
    .msm_scratch_bytes = method_msm_scratch_bytes,
    .msm_vartime = method_msm_vartime,
};

CTP_DEFINE_CURVE(.name = EDWARDS_NAME, .g1 = &CTP_OF_CURVE(g1))
