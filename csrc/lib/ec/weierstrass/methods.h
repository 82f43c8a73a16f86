/* Converts points to and from bytes, and implements the methods of <ctperf/group.h> that are the
 * same on every short Weierstrass curve. A template on GROUP, FIELD and SCALAR, after comb.h. */
#include "common/template.h"

#include <ctperf/group.h>

CTP_OUT_OF_LINE void P(load)(PROJECTIVE *out, const uint8_t *in) {
    F(from_bytes)(&out->x, in);
    F(from_bytes)(&out->y, in + F(bytes));
    F(from_bytes)(&out->z, in + (size_t)2 * F(bytes));
}

CTP_OUT_OF_LINE void P(store)(uint8_t *out, const PROJECTIVE *p) {
    F(to_bytes)(out, &p->x);
    F(to_bytes)(out + F(bytes), &p->y);
    F(to_bytes)(out + (size_t)2 * F(bytes), &p->z);
}

CTP_OUT_OF_LINE void P(store_affine)(uint8_t *xy, const AFFINE *p) {
    F(to_bytes)(xy, &p->x);
    F(to_bytes)(xy + F(bytes), &p->y);
}

CTP_OUT_OF_LINE ctp_point_status P(load_affine)(AFFINE *out, const uint8_t *xy) {
    const word canonical = F(from_bytes)(&out->x, xy) & F(from_bytes)(&out->y, xy + F(bytes));
    const word if_canonical = ~mask_of(P(on_curve)(out)) & CTP_POINT_OFF_CURVE;
    const word mask = mask_of(canonical);
    return (ctp_point_status)((mask & if_canonical) | (~mask & CTP_POINT_NOT_CANONICAL));
}

CTP_OUT_OF_LINE void P(method_identity)(uint8_t *out) {
    PROJECTIVE p;
    P(identity)(&p);
    P(store)(out, &p);
}

CTP_OUT_OF_LINE void P(method_generator)(uint8_t *out) {
    P(store)(out, &(PROJECTIVE){P(generator)->x, P(generator)->y, F(one)});
}

CTP_OUT_OF_LINE ctp_point_status P(method_from_xy)(uint8_t *out, const uint8_t *xy) {
    AFFINE given;
    PROJECTIVE p;
    const ctp_point_status status = P(load_affine)(&given, xy);
    P(identity)(&p);
    P(select)(&p, &p, &(PROJECTIVE){given.x, given.y, F(one)}, is_zero(status));
    P(store)(out, &p);
    return status;
}

CTP_OUT_OF_LINE int P(method_to_xy)(uint8_t *xy, const uint8_t *a) {
    PROJECTIVE p;
    AFFINE q;
    P(load)(&p, a);
    const word finite = P(to_affine)(&q, &p);
    P(store_affine)(xy, &q);
    return (int)finite;
}

CTP_OUT_OF_LINE int P(method_equal)(const uint8_t *a, const uint8_t *b) {
    PROJECTIVE p;
    PROJECTIVE q;
    P(load)(&p, a);
    P(load)(&q, b);
    return (int)P(equal)(&p, &q);
}

CTP_OUT_OF_LINE void P(method_neg)(uint8_t *out, const uint8_t *a) {
    PROJECTIVE p;
    P(load)(&p, a);
    F(neg)(&p.y, &p.y);
    P(store)(out, &p);
}

CTP_OUT_OF_LINE void P(method_mul_generator)(uint8_t *out, const uint8_t *scalar) {
    SCALAR k;
    PROJECTIVE p;
    S(from_bytes)(&k, scalar);
    P(mul_generator)(&p, &k);
    P(store)(out, &p);
}
