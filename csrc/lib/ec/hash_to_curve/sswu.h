/* The simplified SWU map (RFC 9380, section 6.6.2) onto y^2 = x^3 + Ax + B, with no inversion.
 * A template: map_field.h lists its parameters, and map_suite.h has its results. */
#include "map_field.h"

static void MAP(map_point)(MAPPED *out, const ELEMENT *u) {
    ELEMENT zuu, x, z, zz, zzz, gx, y, t;
    K(sqr)(&zuu, u);
    K(mul)(&zuu, &zuu, &MAP(map_z));

    /* With t = Z^2 u^4 + Z u^2, the first candidate x/z is B (t + 1) / -At, or B / AZ at t = 0. */
    K(sqr)(&t, &zuu);
    K(add)(&t, &t, &zuu);
    K(add)(&x, &t, &K(one));
    K(mul)(&x, &x, &MAP(map_b));
    K(neg)(&z, &t);
    K(select)(&z, &z, &MAP(map_z), K(is_zero)(&t));
    K(mul)(&z, &z, &MAP(map_a));

    /* gx / z^3 is the curve's right side there. */
    K(sqr)(&zz, &z);
    K(mul)(&zzz, &zz, &z);
    K(sqr)(&gx, &x);
    K(mul)(&t, &zz, &MAP(map_a));
    K(add)(&gx, &gx, &t);
    K(mul)(&gx, &gx, &x);
    K(mul)(&t, &zzz, &MAP(map_b));
    K(add)(&gx, &gx, &t);
    const word first = MAP(sqrt_ratio)(&y, &gx, &zzz);

    /* The second candidate is Z u^2 times the first, and its right side Z^3 u^6 times. */
    K(mul)(&t, &x, &zuu);
    K(select)(&out->x, &t, &x, first);
    K(mul)(&t, &y, &zuu);
    K(mul)(&t, &t, u);
    K(select)(&y, &t, &y, first);
    MAP(map_sign)(&y, u);
    K(mul)(&out->y, &y, &z);
    out->z = z;
}

#include "map_suite.h"
