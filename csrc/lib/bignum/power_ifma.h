/* The AVX-512 IFMA part of power.h: converts integers to 52-bit digits and back. Two
 * exponentiations, such as the halves of RSA's CRT, can run at once in alternate lanes. */
#ifndef CTPERF_BIGNUM_POWER_IFMA_H
#define CTPERF_BIGNUM_POWER_IFMA_H

/* Enough digits for two spare bits, by the number of blocks. */
CTP_INLINE size_t lane_digits(const ring *r) {
    static const uint8_t digits[] = {0, 10, 20, 30, 40, 50, 60, 69, 79};
    return digits[r->count / BLOCK_WORDS];
}

CTP_OUT_OF_LINE void to_lanes(word *lanes, size_t ways, const word *x, const ring *r) {
    for (size_t i = 0; i < lane_digits(r); i++) {
        const word digit = word_at(x, (int)r->count, (int)(i * IFMA_DIGIT_BITS));
        lanes[i * ways] = digit & (((word)1 << IFMA_DIGIT_BITS) - 1);
    }
}

CTP_OUT_OF_LINE void from_lanes(word *x, const word *lanes, size_t ways, const ring *r) {
    set_word(x, 0, r->count);
    for (size_t i = 0; i < lane_digits(r); i++) {
        const size_t at = i * IFMA_DIGIT_BITS / WORD_BITS;
        const size_t shift = i * IFMA_DIGIT_BITS % WORD_BITS;
        x[at] |= lanes[i * ways] << shift;
        if (at + 1 < r->count) {
            x[at + 1] |= lanes[i * ways] >> 1 >> (WORD_BITS - 1 - shift);
        }
    }
}

static void multiply_lanes(word *out, const word *a, const word *b, const exponentiation *p) {
    ctp_ifma_multiply(out, a, b, p->modulus);
}

static void lookup_lanes(word *out, size_t rows, const word index[2], const exponentiation *p) {
    ctp_ifma_lookup(out, p->table, p->row_words, rows, index);
}

CTP_OUT_OF_LINE void power_ifma(const power_job *jobs, size_t ways, exponentiation p) {
    ctp_ifma_moduli moduli = {.ways = ways, .digits = lane_digits(jobs->ring)};
    const size_t used = ways * moduli.digits;
    moduli.lanes = used <= 40 ? 40 : (used <= 64 ? 64 : IFMA_MAX_LANES);
    p.multiply = multiply_lanes;
    p.lookup = lookup_lanes;
    p.modulus = &moduli;
    p.exponent[0] = jobs[0].exponent;
    p.exponent[1] = jobs[ways - 1].exponent;
    p.row_words = moduli.lanes;

    _Alignas(CACHE_LINE) word x[IFMA_MAX_LANES], spare[IFMA_MAX_LANES];
    set_word(p.table, 0, 2 * moduli.lanes);
    for (size_t way = 0; way < ways; way++) {
        const ring *r = jobs[way].ring;
        CTP_ASSERT(is_below(jobs[way].x, r->m, r->count));
        to_lanes(moduli.m + way, ways, r->m, r);
        moduli.factor[way] = r->factor;
        /* The lanes' R is that of the words, times a small power of two. */
        set_word(spare, (word)1 << (moduli.digits * IFMA_DIGIT_BITS % WORD_BITS), r->count);
        to_montgomery(spare, spare, r);
        to_lanes(p.table + way, ways, spare, r);
        multiply_modulo(spare, spare, jobs[way].x, r);
        to_lanes(p.table + moduli.lanes + way, ways, spare, r);
    }
    run_windows(x, spare, &p);

    /* A product with 1 leaves Montgomery form, and is at most m. */
    set_word(spare, 1, moduli.lanes);
    spare[ways - 1] = 1;
    ctp_ifma_multiply(x, x, spare, &moduli);
    for (size_t way = 0; way < ways; way++) {
        const ring *r = jobs[way].ring;
        from_lanes(jobs[way].x, x + way, ways, r);
        reduce_once(jobs[way].x, 0, r->m, r->count);
    }
}

#endif
