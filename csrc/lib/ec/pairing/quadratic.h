/* Inverses and square roots in a quadratic extension BASE[s] / (s^2 - n). A template on FIELD and
 * BASE.
 *
 * The includer defines F(times_nonresidue), which multiplies an element of BASE by n, and
 * F(root_in_base)(out, a), which returns 1 and a root of a, or else 0 and a root of n * a.
 */

CTP_OUT_OF_LINE void F(conj)(FIELD *out, const FIELD *a) {
    out->c0 = a->c0;
    B(neg)(&out->c1, &a->c1);
}

CTP_OUT_OF_LINE void F(norm)(BASE *out, const FIELD *a) {
    BASE high;
    B(sqr)(&high, &a->c1);
    F(times_nonresidue)(&high, &high);
    B(sqr)(out, &a->c0);
    B(sub)(out, out, &high);
}

/* out = 1/a, or 0 if a is 0. */
CTP_OUT_OF_LINE void F(inv)(FIELD *out, const FIELD *a) {
    BASE norm;
    F(norm)(&norm, a);
    B(inv)(&norm, &norm);
    F(conj)(out, a);
    F(scale)(out, out, &norm);
}

/* Returns 1 and the root whose sign is 0, or else 0 and zero.
 *
 * With h = c0 + sqrt(norm), (h + c1 s)^2 = 2h a. So a root is (h + c1 s) / sqrt(2h), or
 * s (h + c1 s) / sqrt(2h n) if 2h is no square.
 */
CTP_OUT_OF_LINE word F(sqrt)(FIELD *out, const FIELD *a) {
    FIELD root = *a;
    FIELD turned;
    BASE t;
    F(norm)(&t, a);
    F(root_in_base)(&t, &t);
    B(add)(&root.c0, &a->c0, &t);
    /* h is 0 only if c1 is. The norm's other root then serves. */
    B(sub)(&t, &a->c0, &t);
    B(select)(&root.c0, &root.c0, &t, B(is_zero)(&root.c0));

    B(add)(&t, &root.c0, &root.c0);
    const word is_square = F(root_in_base)(&t, &t);
    F(times_nonresidue)(&turned.c0, &root.c1);
    turned.c1 = root.c0;
    F(select)(&root, &turned, &root, is_square);
    B(inv)(&t, &t);
    F(scale)(&root, &root, &t);
    return F(accept_root)(out, &root, a);
}
