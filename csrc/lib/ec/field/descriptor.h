/* Implements <ctperf/field.h> for one prime field or extension: methods on bytes, and the
 * descriptor CTP_OF_CURVE(FIELD). A template on FIELD, which it undefines. */
#include "common/template.h"
#include "ec/curves/methods.h"

#include <string.h>

static int F(method_is_canonical)(const uint8_t *a) {
    FIELD x;
    return (int)F(from_bytes)(&x, a);
}

static void F(method_reduce)(uint8_t *out, const uint8_t *integer, size_t length) {
    FIELD x;
    F(from_integer)(&x, integer, length);
    F(to_bytes)(out, &x);
}

static void F(on_bytes)(uint8_t *out, const uint8_t *a, const uint8_t *b,
                        void (*operation)(FIELD *, const FIELD *, const FIELD *)) {
    FIELD x;
    FIELD y;
    F(from_bytes)(&x, a);
    F(from_bytes)(&y, b);
    operation(&x, &x, &y);
    F(to_bytes)(out, &x);
}

static void F(method_add)(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    F(on_bytes)(out, a, b, F(add));
}

static void F(method_sub)(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    F(on_bytes)(out, a, b, F(sub));
}

static void F(method_mul)(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    F(on_bytes)(out, a, b, F(mul));
}

static void F(method_inv)(uint8_t *out, const uint8_t *a) {
    FIELD x;
    F(from_bytes)(&x, a);
    F(inv)(&x, &x);
    F(to_bytes)(out, &x);
}

static int F(method_sqrt)(uint8_t *out, const uint8_t *a) {
    FIELD x;
    F(from_bytes)(&x, a);
    const word found = F(sqrt)(&x, &x) & 1U;
    F(to_bytes)(out, &x);
    return (int)found;
}

/* Two bits at a time, so that three powers of even the largest extension fit a small stack. */
static void F(method_pow)(uint8_t *out, const uint8_t *a, const uint8_t *exponent, size_t length) {
    FIELD powers[3];
    FIELD result = F(one);
    F(from_bytes)(&powers[0], a);
    F(sqr)(&powers[1], &powers[0]);
    F(mul)(&powers[2], &powers[1], &powers[0]);
    for (size_t i = 0; i < length; i++) {
        for (int shift = 6; shift >= 0; shift -= 2) {
            const word digit = exponent[i] >> shift & 3;
            FIELD factor = F(one);
            for (word j = 0; j < 3; j++) {
                F(select)(&factor, &factor, &powers[j], is_zero(digit ^ (j + 1)));
            }
            F(sqr)(&result, &result);
            F(sqr)(&result, &result);
            F(mul)(&result, &result, &factor);
        }
    }
    F(to_bytes)(out, &result);
}

static CTP_DEFINE_STACK_WIPE(F(wipe), 1024 + 32 * sizeof(FIELD))

CTP_DESCRIPTOR(ctp_field, FIELD) = {
    .bytes = F(bytes),
    .degree = F(degree),
    .wipe = F(wipe),
    .characteristic = F(characteristic),
    .is_canonical = F(method_is_canonical),
    .reduce = F(method_reduce),
    .add = F(method_add),
    .sub = F(method_sub),
    .mul = F(method_mul),
    .inv = F(method_inv),
    .sqrt = F(method_sqrt),
    .pow = F(method_pow),
};

#undef FIELD
