/* The operations of an extension field that work coefficient by coefficient. A template on FIELD
 * and BASE, where FIELD is a struct of nothing but elements of BASE, the lowest first. */
#include "common/template.h"

#ifndef B
#define B(name) NAMED(BASE, name)
#endif

enum {
    F(count) = sizeof(FIELD) / sizeof(BASE),
    F(degree) = F(count) * B(degree),
    F(bytes) = F(count) * B(bytes),
};

static const FIELD F(zero);

CTP_INLINE BASE *F(at)(FIELD *a, size_t i) {
    return (BASE *)((char *)a + i * sizeof(BASE));
}

CTP_INLINE const BASE *F(get)(const FIELD *a, size_t i) {
    return (const BASE *)((const char *)a + i * sizeof(BASE));
}

CTP_OUT_OF_LINE void F(select)(FIELD *out, const FIELD *a, const FIELD *b, word bit) {
    for (size_t i = 0; i < F(count); i++) {
        B(select)(F(at)(out, i), F(get)(a, i), F(get)(b, i), bit);
    }
}

CTP_OUT_OF_LINE word F(equal)(const FIELD *a, const FIELD *b) {
    word all = 1;
    for (size_t i = 0; i < F(count); i++) {
        all &= B(equal)(F(get)(a, i), F(get)(b, i));
    }
    return all;
}

CTP_OUT_OF_LINE word F(is_zero)(const FIELD *a) {
    word all = 1;
    for (size_t i = 0; i < F(count); i++) {
        all &= B(is_zero)(F(get)(a, i));
    }
    return all;
}

/* The sign of RFC 9380: that of the first coefficient that is not zero. */
CTP_OUT_OF_LINE word F(sgn0)(const FIELD *a) {
    word sign = 0;
    word zero_so_far = 1;
    for (size_t i = 0; i < F(count); i++) {
        sign |= zero_so_far & B(sgn0)(F(get)(a, i));
        zero_so_far &= B(is_zero)(F(get)(a, i));
    }
    return sign;
}

CTP_OUT_OF_LINE void F(neg_if)(FIELD *a, word condition) {
    for (size_t i = 0; i < F(count); i++) {
        B(neg_if)(F(at)(a, i), condition);
    }
}

/* out = a * factor. The factor must not be part of out. */
CTP_OUT_OF_LINE void F(scale)(FIELD *out, const FIELD *a, const BASE *factor) {
    for (size_t i = 0; i < F(count); i++) {
        B(mul)(F(at)(out, i), F(get)(a, i), factor);
    }
}

/* Returns whether every coefficient was canonical. */
CTP_OUT_OF_LINE word F(from_bytes)(FIELD *out, const uint8_t *in) {
    word canonical = 1;
    for (size_t i = 0; i < F(count); i++) {
        canonical &= B(from_bytes)(F(at)(out, i), in + i * B(bytes));
    }
    return canonical;
}

CTP_OUT_OF_LINE void F(to_bytes)(uint8_t *out, const FIELD *a) {
    for (size_t i = 0; i < F(count); i++) {
        B(to_bytes)(out + i * B(bytes), F(get)(a, i));
    }
}

CTP_OUT_OF_LINE void F(from_integer)(FIELD *out, const uint8_t *integer, size_t length) {
    *out = F(zero);
    B(from_integer)(&out->c0, integer, length);
}

CTP_OUT_OF_LINE void F(characteristic)(uint8_t *out) {
    B(characteristic)(out);
}

/* The end of a square root: if the candidate is a root of a, return 1 and the one whose sign is 0.
 * Otherwise return 0 and zero. */
CTP_OUT_OF_LINE word F(accept_root)(FIELD *out, const FIELD *candidate, const FIELD *a) {
    FIELD square;
    F(sqr)(&square, candidate);
    const word found = F(equal)(&square, a);
    F(select)(out, &F(zero), candidate, found);
    F(neg_if)(out, F(sgn0)(out));
    return found;
}
