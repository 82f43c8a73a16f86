/* Template on GROUP, FIELD and SCALAR, after signed_bits.h: the generator times a secret scalar. */

/* out = k G.
 *
 * The recipe shows, for the order and this comb, that no scalar makes an addition exceptional in
 * the first P(comb_distinct_steps) steps. The rest, usually one, use the complete formula.
 */
CTP_OUT_OF_LINE void P(mul_generator)(PROJECTIVE *out, const SCALAR *k) {
    enum {
        ROWS = 1 << (P(comb_teeth) - 1),
        SPAN = P(comb_teeth) * P(comb_spacing),
        LENGTH = P(comb_blocks) * SPAN,
    };
    SIGNED_BITS signs;
    JACOBIAN sum;
    P(recode)(&signs, k);
    int step = 0;
    for (int column = P(comb_spacing) - 1; column >= 0; column--) {
        for (int block = P(comb_blocks) - 1; block >= 0; block--) {
            const int doubles = block == P(comb_blocks) - 1;
            const P(digit) digit =
                P(digit_at)(&signs, block * SPAN + column, P(comb_teeth), P(comb_spacing), LENGTH);
            AFFINE term;
            P(fetch)(&term, &P(comb)[(size_t)block * ROWS], ROWS, digit);
            if (step == 0) {
                P(from_affine)(&sum, &term);
            } else if (step < P(comb_distinct_steps)) {
                if (doubles) {
                    P(double)(&sum, &sum);
                }
                P(add_distinct)(&sum, &sum, &term);
            } else {
                if (doubles) {
                    P(add_complete)(out, out, out);
                }
                P(accumulate)(out, &term);
            }
            if (++step == P(comb_distinct_steps)) {
                P(to_projective)(out, &sum);
            }
        }
    }
}
