/* Shallue and van de Woestijne's map (RFC 9380, section 6.6.1), onto any y^2 = x^3 + Ax + B.
 * A template: map_field.h lists its parameters, and map_suite.h has its results. */
#include "map_field.h"

static void MAP(map_right_side)(ELEMENT *out, const ELEMENT *x) {
    K(sqr)(out, x);
    K(add)(out, out, &MAP(map_a));
    K(mul)(out, out, x);
    K(add)(out, out, &MAP(map_b));
}

/* x = the candidate, if a point has it. */
static void MAP(map_prefer)(ELEMENT *x, const ELEMENT *candidate) {
    ELEMENT gx;
    MAP(map_right_side)(&gx, candidate);
    K(select)(x, x, candidate, MAP(map_is_square)(&gx));
}

/* The constants c1 to c4 are those of appendix F.1. */
static void MAP(map_point)(MAPPED *out, const ELEMENT *u) {
    ELEMENT plus, minus, inverse, offset, x, t;
    K(sqr)(&t, u);
    K(mul)(&t, &t, &MAP(map_c1));
    K(add)(&plus, &K(one), &t);
    K(sub)(&minus, &K(one), &t);
    K(mul)(&inverse, &plus, &minus);
    K(inv)(&inverse, &inverse);
    K(mul)(&offset, u, &minus);
    K(mul)(&offset, &offset, &inverse);
    K(mul)(&offset, &offset, &MAP(map_c3));

    /* The three candidates, last first. */
    K(sqr)(&x, &plus);
    K(mul)(&x, &x, &inverse);
    K(sqr)(&x, &x);
    K(mul)(&x, &x, &MAP(map_c4));
    K(add)(&x, &x, &MAP(map_z));
    K(add)(&t, &MAP(map_c2), &offset);
    MAP(map_prefer)(&x, &t);
    K(sub)(&t, &MAP(map_c2), &offset);
    MAP(map_prefer)(&x, &t);

    MAP(map_right_side)(&t, &x);
    (void)MAP(sqrt_ratio)(&out->y, &t, &K(one));
    MAP(map_sign)(&out->y, u);
    out->x = x;
    out->z = K(one);
}

#include "map_suite.h"
