/* The complete projective formulas of Renes, Costello and Batina (ePrint 2015/1060), for a = 0. A
 * template on GROUP and FIELD.
 *
 * An addition is right unless p - q has order 2, so always within the subgroup.
 *
 * Secret:  every point.
 * Overlap: an output may be an input.
 */

typedef struct {
    FIELD x, y, z;
} PROJECTIVE;

#define PRODUCTS P(products)

/* xx is x1 x2, and xy is x1 y2 + y1 x2. */
typedef struct {
    FIELD xx, yy, zz, xy, yz, xz;
} PRODUCTS;

/* What y^2 must be. */
CTP_OUT_OF_LINE void P(right_side)(FIELD *out, const FIELD *x) {
    FIELD xx;
    F(sqr)(&xx, x);
    F(mul)(out, &xx, x);
    F(add)(out, out, &P(b));
}

/* out = a1 b2 + b1 a2, given a1 a2 and b1 b2. */
CTP_OUT_OF_LINE void P(cross)(FIELD *out, const FIELD *a1, const FIELD *b1, const FIELD *a2,
                              const FIELD *b2, const FIELD *aa, const FIELD *bb) {
    FIELD first, second;
    F(add)(&first, a1, b1);
    F(add)(&second, a2, b2);
    F(mul)(out, &first, &second);
    F(add)(&first, aa, bb);
    F(sub)(out, out, &first);
}

/* Overwrites the products. */
CTP_OUT_OF_LINE void P(sum_of_products)(PROJECTIVE *out, PRODUCTS *t) {
    FIELD below, above;
    F(mul)(&t->zz, &t->zz, &P(3b));
    F(mul)(&t->xz, &t->xz, &P(3b));
    F(triple)(&t->xx, &t->xx);
    F(sub)(&below, &t->yy, &t->zz);
    F(add)(&above, &t->yy, &t->zz);
    F(mul_sub)(&out->x, &t->xy, &below, &t->yz, &t->xz);
    F(mul_add)(&out->y, &above, &below, &t->xx, &t->xz);
    F(mul_add)(&out->z, &t->yz, &above, &t->xy, &t->xx);
}

CTP_OUT_OF_LINE void P(add_complete)(PROJECTIVE *out, const PROJECTIVE *p, const PROJECTIVE *q) {
    PRODUCTS t;
    F(mul)(&t.xx, &p->x, &q->x);
    F(mul)(&t.yy, &p->y, &q->y);
    F(mul)(&t.zz, &p->z, &q->z);
    P(cross)(&t.xy, &p->x, &p->y, &q->x, &q->y, &t.xx, &t.yy);
    P(cross)(&t.yz, &p->y, &p->z, &q->y, &q->z, &t.yy, &t.zz);
    P(cross)(&t.xz, &p->x, &p->z, &q->x, &q->z, &t.xx, &t.zz);
    P(sum_of_products)(out, &t);
}

CTP_OUT_OF_LINE void P(add_mixed_projective)(PROJECTIVE *out, const PROJECTIVE *p,
                                             const AFFINE *q) {
    PRODUCTS t;
    t.zz = p->z;
    F(mul)(&t.xx, &p->x, &q->x);
    F(mul)(&t.yy, &p->y, &q->y);
    F(mul)(&t.yz, &p->z, &q->y);
    F(mul)(&t.xz, &p->z, &q->x);
    P(cross)(&t.xy, &p->x, &p->y, &q->x, &q->y, &t.xx, &t.yy);
    F(add)(&t.yz, &t.yz, &p->y);
    F(add)(&t.xz, &t.xz, &p->x);
    P(sum_of_products)(out, &t);
}

/* With u = y^2 - 9b z^2, this is (2xy u, (y^2 + 3b z^2) u + 24b y^2 z^2, 8 y^3 z). */
CTP_OUT_OF_LINE void P(double_projective)(PROJECTIVE *out, const PROJECTIVE *p) {
    FIELD yy, zz, xy, yz, u, above;
    F(sqr)(&zz, &p->z);
    F(sqr)(&yy, &p->y);
    F(mul)(&zz, &zz, &P(3b));
    F(mul)(&xy, &p->x, &p->y);
    F(mul)(&yz, &p->y, &p->z);
    F(triple)(&u, &zz);
    F(sub)(&u, &yy, &u);
    F(add)(&above, &yy, &zz);
    F(double)(&xy, &xy);
    for (int i = 0; i < 3; i++) {
        F(double)(&yy, &yy);
    }
    F(mul)(&out->x, &xy, &u);
    F(mul_add)(&out->y, &above, &u, &yy, &zz);
    F(mul)(&out->z, &yy, &yz);
}
