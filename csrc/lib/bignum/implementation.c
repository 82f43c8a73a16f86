/* The functions of <ctperf/bignum.h>. This file is compiled once for each word size. */
#include "bignum/dispatch.h"

#if CTP_HAS_THIS_WORD

#define OPERATION CTP_DECLARE_WORD_IMPL
#include "operations.h"

#include "inverse.h"
#include "power.h"

static int load_ring(ring *r, const uint8_t *modulus, size_t length) {
    number m;
    return load(m, modulus, length) && set_ring_if_odd(r, m);
}

static void load_residue(word *out, const uint8_t *bytes, size_t length, const ring *r) {
    number x;
    load(x, bytes, length);
    residue(out, x, words_for(8 * length), r);
}

int CTP_WORD_IMPL(ctp_bignum_multiply)(uint8_t *out, const uint8_t *a, const uint8_t *b,
                                       const uint8_t *modulus, size_t length) {
    ring r;
    number x = {0}, y;
    if (!load_ring(&r, modulus, length)) {
        return 0;
    }
    load_residue(x, a, length, &r);
    load_residue(y, b, length, &r);
    multiply_modulo(x, x, y, &r);
    store(out, length, x);
    return 1;
}

int CTP_WORD_IMPL(ctp_bignum_power)(uint8_t *out, const uint8_t *base, const uint8_t *exponent,
                                    size_t exponent_length, const uint8_t *modulus, size_t length,
                                    ctp_bignum_scratch *scratch) {
    ring r;
    number x = {0}, k;
    if (!load_ring(&r, modulus, length) || !load(k, exponent, exponent_length)) {
        return 0;
    }
    load_residue(x, base, length, &r);
    power(&(power_job){x, k, &r}, 1, 8 * exponent_length, SECRET_EXPONENT, scratch);
    store(out, length, x);
    return 1;
}

int CTP_WORD_IMPL(ctp_bignum_invert)(uint8_t *out, const uint8_t *x, const uint8_t *modulus,
                                     size_t length) {
    ring r;
    number m, result = {0};
    word found = 0;
    if (!load(m, modulus, length)) {
        return 0;
    }
    if (set_ring_if_odd(&r, m)) {
        load_residue(result, x, length, &r);
        found = invert(result, result, &r);
    } else if (!declassify(m[0] & 1) && load_ring(&r, x, length)) {
        found = invert_modulo_even(result, &r, m, words_for(8 * length));
    }
    if (!declassify(found)) {
        return 0;
    }
    store(out, length, result);
    return 1;
}

#endif
