/* Inverses, square roots and conversions in Fp2 = Fp[u] / (u^2 - beta). Its sums and products are
 * generated. */
#ifndef PAIRING_FP2_H
#define PAIRING_FP2_H

#define fp2_times_nonresidue fp_mul_beta
#define fp2_mul_fp fp2_scale
#define fp2_inv_vartime fp2_inv

/* Returns 1 and a root of a, or else 0 and a root of beta * a. */
static word fp2_root_in_base(fp *out, const fp *a) {
    fp root;
    fp other;
#if BETA == -1
    /* p is 3 modulo 4, and one power is a root of either a or -a. */
    fp_root(&root, a);
    fp_sqr(&other, &root);
    const word is_square = fp_equal(&other, a);
    *out = root;
#else
    fp_mul_beta(&other, a);
    fp_root(&other, &other);
    const word is_square = (word)fp_sqrt(&root, a);
    fp_select(out, &other, &root, is_square);
#endif
    return is_square;
}

#define FIELD fp2
#define BASE fp
#include "extension.h"
#include "quadratic.h"
#undef BASE
/* This comes last, and undefines FIELD. */
#include "ec/field/descriptor.h"

CTP_OUT_OF_LINE word fp2_is_square(const fp2 *a) {
    fp norm;
    fp2_norm(&norm, a);
    return fp_is_square(&norm);
}

#endif
