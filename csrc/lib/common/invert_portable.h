/* The main loop of invert.h in portable C: batches of divsteps, each applied as one matrix. */
#ifndef CTPERF_INVERT_PORTABLE_H
#define CTPERF_INVERT_PORTABLE_H

CTP_INLINE int is_zero_vartime(const signed_integer *x) {
    for (int i = 0; i < DIGITS; i++) {
        if (x->digit[i]) {
            return 0;
        }
    }
    return 1;
}

CTP_INLINE word run_batches(signed_integer *d, const signed_integer *x,
                            const signed_integer *modulus, word inverse, int is_public) {
    signed_integer f = *modulus, g = *x, e = {{1}};
    *d = (signed_integer){{0}};
    signed_word zeta = -1;
    for (int batch = 0; batch < BATCHES && !(is_public && is_zero_vartime(&g)); batch++) {
        const transition t = batch_of_divsteps(&zeta, (word)f.digit[0], (word)g.digit[0]);
        apply_transition(f.digit, g.digit, DIGITS, &t, NULL, 0);
        apply_transition(d->digit, e.digit, DIGITS, &t, modulus->digit, inverse);
    }
    CTP_ASSERT(is_zero_vartime(&g));
    return (word)f.digit[0];
}

#endif
