/* The subgroup membership test and cofactor clearing, in constant time. A template on GROUP and
 * FIELD.
 *
 * Each is a polynomial in the curve's seed and the endomorphism, which ctperf/codegen turns into a
 * chain of steps. The point may have any order, so all additions are complete.
 */

/* A term is 1 + the power of the endomorphism that is applied to the point, or 1 + P(dimension)
 * for the sum that was put aside. A negative term is the opposite point. */
CTP_OUT_OF_LINE void P(run_chain)(JACOBIAN *sum, const chain_step *steps, size_t count) {
    JACOBIAN terms[P(dimension) + 1];
    for (int j = 0; j < P(dimension); j++) {
        terms[j] = *sum;
        P(endomorphism_xy)(&terms[j].x, &terms[j].y, j);
        P(endomorphism_z)(&terms[j].z, j);
    }
    for (const chain_step *step = steps; step < steps + count; step++) {
        if (step->starts_anew) {
            terms[P(dimension)] = *sum;
        }
        JACOBIAN term = terms[(step->term < 0 ? -step->term : step->term) - 1];
        if (step->term < 0) {
            F(neg)(&term.y, &term.y);
        }
        if (step->starts_anew) {
            *sum = term;
        } else {
            P(add)(sum, sum, &term);
        }
        for (int i = 0; i < step->doublings; i++) {
            P(double)(sum, sum);
        }
    }
}

CTP_OUT_OF_LINE word P(in_subgroup)(const PROJECTIVE *p) {
#if P(has_cofactor)
    JACOBIAN image;
    P(to_jacobian)(&image, p);
    P(run_chain)(&image, P(subgroup_test), sizeof P(subgroup_test) / sizeof(chain_step));
    return F(is_zero)(&image.z);
#else
    (void)p;
    return 1;
#endif
}

CTP_OUT_OF_LINE void P(clear_cofactor)(PROJECTIVE *p) {
#if P(has_cofactor)
    JACOBIAN image;
    P(to_jacobian)(&image, p);
    P(run_chain)(&image, P(clearing), sizeof P(clearing) / sizeof(chain_step));
    P(to_projective)(p, &image);
#else
    (void)p;
#endif
}
