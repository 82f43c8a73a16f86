/* The fields of a curve's points and scalars: fr, fp, and ft, over which the twist is defined.
 *
 * Secret:  every element and condition, here and in all that is built on them.
 * Overlap: an output may be an input.
 */
#ifndef PAIRING_FIELDS_H
#define PAIRING_FIELDS_H

#include "pairing_base.h"
#include "pairing_scalar.h"

#define INVERSION_BITS FP_BITS
#define FIELD fr
#include "ec/field/prime.h"
#define FIELD fr
#include "ec/field/descriptor.h"
#define FIELD fp
#include "ec/field/prime.h"
#define FIELD fp
#include "ec/field/descriptor.h"

/* Zero counts as a square. */
CTP_OUT_OF_LINE word fp_is_square(const fp *a) {
    fp root;
    return (word)fp_sqrt(&root, a);
}

#if TWIST_DEGREE == 2
#include "fp2.h"
#define ft fp2
#else
#define ft fp
#define fp_mul_fp fp_mul

CTP_INLINE void fp_conj(fp *out, const fp *a) {
    *out = *a;
}
#endif

#define ft_one NAMED(ft, one)
#define ft_bytes NAMED(ft, bytes)
#define ft_from_bytes NAMED(ft, from_bytes)
#define ft_select NAMED(ft, select)
#define ft_is_zero NAMED(ft, is_zero)
#define ft_add NAMED(ft, add)
#define ft_sub NAMED(ft, sub)
#define ft_neg NAMED(ft, neg)
#define ft_conj NAMED(ft, conj) /* the p-th power */
#define ft_double NAMED(ft, double)
#define ft_triple NAMED(ft, triple)
#define ft_mul NAMED(ft, mul)
#define ft_sqr NAMED(ft, sqr)
#define ft_mul_sub NAMED(ft, mul_sub)
#define ft_mul_fp NAMED(ft, mul_fp)
#define ft_inv NAMED(ft, inv)
#define ft_sqrt NAMED(ft, sqrt)
#define ft_is_square NAMED(ft, is_square)

#endif
