/* Implements <ctperf/pairing.h> for one curve: methods on bytes, and the descriptor
 * CTP_OF_CURVE(pairing). */
#ifndef PAIRING_METHODS_H
#define PAIRING_METHODS_H

#include "chains.h"
#include "ec/curves/methods.h"
#include "final_exponentiation.h"
#include "gt.h"
#include "miller.h"

enum { PAIRS_AT_ONCE = CTP_SMALL ? 2 : 8 };

static void miller_pair_from_bytes(miller_pair *pair, const uint8_t *g1, const uint8_t *g2) {
    fp p[3];
    ft q[3];
    for (size_t i = 0; i < 3; i++) {
        fp_from_bytes(&p[i], g1 + i * fp_bytes);
        ft_from_bytes(&q[i], g2 + i * ft_bytes);
    }
    miller_pair_from(pair, p, q);
}

CTP_OUT_OF_LINE void miller_product(ft6 *f, const uint8_t *g1, const uint8_t *g2, size_t count) {
    *f = ft6_one;
    for (size_t first = 0; first < count; first += PAIRS_AT_ONCE) {
        miller_pair pairs[PAIRS_AT_ONCE];
        ft6 part;
        size_t taken = 0;
        for (size_t i = first; i < count && taken < PAIRS_AT_ONCE; i++) {
            miller_pair_from_bytes(&pairs[taken++], g1 + i * 3 * fp_bytes, g2 + i * 3 * ft_bytes);
        }
        miller_loop(first ? &part : f, pairs, taken);
        if (first) {
            ft6_mul(f, f, &part);
        }
    }
}

static void pairing_product(uint8_t *out, const uint8_t *g1, const uint8_t *g2, size_t count) {
    ft6 f;
    miller_product(&f, g1, g2, count);
    final_exponentiation(&f);
    ft6_to_bytes(out, &f);
}

static void pairing_miller_loop(uint8_t *out, const uint8_t *g1, const uint8_t *g2, size_t count) {
    ft6 f;
    miller_product(&f, g1, g2, count);
    ft6_to_bytes(out, &f);
}

static void pairing_final_exponentiation(uint8_t *out, const uint8_t *a) {
    ft6 f;
    ft6_from_bytes(&f, a);
    final_exponentiation(&f);
    ft6_to_bytes(out, &f);
}

static int pairing_in_gt(const uint8_t *a) {
    ft6 f;
    ft6_from_bytes(&f, a);
    return (int)gt_contains(&f);
}

static void pairing_gt_inv(uint8_t *out, const uint8_t *a) {
    ft6 f;
    ft6_from_bytes(&f, a);
    ft6_conj(&f, &f);
    ft6_to_bytes(out, &f);
}

static void pairing_gt_pow(uint8_t *out, const uint8_t *a, const uint8_t *scalar) {
    ft6 f;
    ft6_from_bytes(&f, a);
    gt_pow(&f, &f, scalar);
    ft6_to_bytes(out, &f);
}

static CTP_DEFINE_STACK_WIPE(pairing_wipe, 4096 + 40 * sizeof(ft6))

CTP_DESCRIPTOR(ctp_pairing, pairing) = {
    .tower =
        {
            &CTP_OF_CURVE(fp),
#if TWIST_DEGREE == 2
            &CTP_OF_CURVE(fp2),
#endif
            &CTP_OF_CURVE(ft3),
            &CTP_OF_CURVE(ft6),
        },
    .wipe = pairing_wipe,
    .product = pairing_product,
    .miller_loop = pairing_miller_loop,
    .final_exponentiation = pairing_final_exponentiation,
    .in_gt = pairing_in_gt,
    .gt_inv = pairing_gt_inv,
    .gt_pow = pairing_gt_pow,
};

CTP_DEFINE_CHAIN(fr)
CTP_DEFINE_CHAIN(fp)
CTP_DEFINE_CHAIN(ft3)
CTP_DEFINE_CHAIN(ft6)
#if TWIST_DEGREE == 2
CTP_DEFINE_CHAIN(fp2)
CTP_DESCRIPTOR(ctp_chains, chains) = {{fr_chain, fp_chain, fp2_chain, ft3_chain, ft6_chain}};
#else
CTP_DESCRIPTOR(ctp_chains, chains) = {{fr_chain, fp_chain, ft3_chain, ft6_chain}};
#endif

#endif
