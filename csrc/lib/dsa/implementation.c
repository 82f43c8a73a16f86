/* DSA key derivation, signing and verification. This file is compiled once for each word size. */
#include "bignum/dispatch.h"

#if CTP_HAS_THIS_WORD

#define OPERATION CTP_DECLARE_WORD_IMPL
#include "operations.h"

#include "bignum/inverse.h"
#include "bignum/power.h"
#include "ec/ecdsa/nonce.h"

/* A sound domain refuses a nonce with probability below 1/2. This ends the search in any other. */
enum { MOST_NONCES = 256 };

typedef struct {
    ring p, q;
    const ctp_dsa_domain *domain;
    ctp_bignum_scratch *scratch;
} group;

static int load_ring(ring *r, const uint8_t *modulus, size_t length) {
    number m;
    return load(m, modulus, length) && set_ring_if_odd(r, m) && modulus[0] != 0;
}

static int load_group(group *g, const ctp_dsa_domain *domain, ctp_bignum_scratch *scratch) {
    g->domain = domain;
    g->scratch = scratch;
    return domain->q_bytes <= CTP_DSA_MAX_Q_BYTES && load_ring(&g->p, domain->p, domain->p_bytes) &&
           load_ring(&g->q, domain->q, domain->q_bytes);
}

/* Whether it lies in [1, q) becomes public. */
static word load_scalar(number k, const uint8_t *bytes, const group *g) {
    load(k, bytes, g->domain->q_bytes);
    return declassify(is_below(k, g->q.m, g->q.count) & (is_word(k, 0, g->q.count) ^ 1));
}

/* The exponent always counts as long as q: a short nonce must not show. */
static void raise_to(number out, const uint8_t *base, const number exponent, exponent_kind kind,
                     const group *g) {
    load(out, base, g->domain->p_bytes);
    residue(out, out, g->p.count, &g->p);
    power(&(power_job){out, exponent, &g->p}, 1, g->q.bits, kind, g->scratch);
}

static int sign_with(uint8_t *signature, const number x, const uint8_t *nonce, const uint8_t *e,
                     const group *g) {
    const ring *q = &g->q;
    const size_t size = g->domain->q_bytes;
    number k, r, s, z;
    if (!load_scalar(k, nonce, g)) {
        return 0;
    }
    raise_to(r, g->domain->g, k, SECRET_EXPONENT, g);
    residue(r, r, g->p.count, q);

    /* s = (z + x r) / k */
    load(z, e, size);
    residue(z, z, q->count, q);
    multiply_modulo(s, x, r, q);
    add_modulo(s, s, z, q);
    const word invertible = invert(k, k, q);
    multiply_modulo(s, s, k, q);
    if (declassify((invertible ^ 1) | is_word(r, 0, q->count) | is_word(s, 0, q->count))) {
        return 0;
    }
    store(signature, size, r);
    store(signature + size, size, s);
    return 1;
}

int CTP_WORD_IMPL(ctp_dsa_public_key)(const ctp_dsa_domain *domain, uint8_t *y, const uint8_t *x,
                                      ctp_bignum_scratch *scratch) {
    group g;
    number exponent, result;
    if (!load_group(&g, domain, scratch) || !load_scalar(exponent, x, &g)) {
        return 0;
    }
    raise_to(result, domain->g, exponent, SECRET_EXPONENT, &g);
    store(y, domain->p_bytes, result);
    return 1;
}

int CTP_WORD_IMPL(ctp_dsa_sign)(const ctp_dsa_domain *domain, uint8_t *signature, const uint8_t *x,
                                const ctp_hash *hash, const uint8_t *digest, size_t digest_length,
                                const uint8_t *noise, size_t noise_length,
                                ctp_bignum_scratch *scratch) {
    group g;
    number key;
    if (!load_group(&g, domain, scratch) || !load_scalar(key, x, &g)) {
        return 0;
    }
    uint8_t e[CTP_DSA_MAX_Q_BYTES], nonce[CTP_DSA_MAX_Q_BYTES];
    ctp_nonces nonces;
    ctp_leading_bits(e, g.q.bits, digest, digest_length);
    ctp_nonces_init(&nonces, hash, domain->q, g.q.bits, x, e, noise, noise_length);
    for (int tried = 0; tried < MOST_NONCES; tried++) {
        ctp_nonces_next(&nonces, nonce);
        if (sign_with(signature, key, nonce, e, &g)) {
            return 1;
        }
    }
    return 0;
}

int CTP_WORD_IMPL(ctp_dsa_verify_vartime)(const ctp_dsa_domain *domain, const uint8_t *y,
                                          const uint8_t *signature, const uint8_t *digest,
                                          size_t digest_length, ctp_bignum_scratch *scratch) {
    group g;
    number r, w, u, of_g, of_y;
    if (!load_group(&g, domain, scratch) || !load_scalar(r, signature, &g) ||
        !load_scalar(w, signature + domain->q_bytes, &g) || !invert(w, w, &g.q)) {
        return 0;
    }
    uint8_t e[CTP_DSA_MAX_Q_BYTES];
    ctp_leading_bits(e, g.q.bits, digest, digest_length);
    load(u, e, domain->q_bytes);
    multiply_modulo(u, u, w, &g.q);
    raise_to(of_g, domain->g, u, PUBLIC_EXPONENT, &g);
    multiply_modulo(u, r, w, &g.q);
    raise_to(of_y, y, u, PUBLIC_EXPONENT, &g);
    multiply_modulo(u, of_g, of_y, &g.p);
    residue(u, u, g.p.count, &g.q);
    return (int)is_equal(u, r, g.q.count);
}

#endif
