/* Ed25519 verification (RFC 8032, section 5.1.7), with the half-size scalars of split.h. Variable
 * time. */
#ifndef CURVE25519_VERIFY_H
#define CURVE25519_VERIFY_H

#include "ifma.h"
#include "multiply_vartime.h"
#include "split.h"
#include "transcript.h"

/* A decoded signature. It is valid if s B - R - k A has small order. */
typedef struct {
    extended points[2]; /* R and A */
    sc s, k;
} decoded_signature;

/* Returns 0 if S, R or A is not a canonical encoding. Out of line, its frame is gone before the
 * tables of multiples are made. */
CTP_OUT_OF_LINE int decode_signature_vartime(decoded_signature *out,
                                             const ctp_ed25519_signed_message *in,
                                             const ctp_ed25519_domain *domain) {
    uint8_t canonical[32];
    sc_load(&out->s, in->signature + 32);
    sc_store(canonical, &out->s);
    uint8_t difference = 0;
    for (int i = 0; i < 32; i++) {
        difference |= canonical[i] ^ in->signature[32 + i];
    }
    if (difference != 0 || !point_decode_two(out->points, in->signature, in->public_key)) {
        return 0;
    }
    hash_to_scalar(&out->k, domain, in->signature, in->public_key, in->message, in->message_length);
    return 1;
}

/* Splits k so that t k = +-r (mod l), and tests t times the equation: (t s) B - t R -+ r A.
 *
 * That is equivalent, because t is not a multiple of l. Reducing t k modulo l changes the sum by a
 * point of small order if A has mixed order, and the cofactor removes that. But t and r have half
 * the bits, so this needs half the doublings.
 */
int CTP_OF_BACKEND(ctp_ed25519_verify_any_order_vartime)(const uint8_t signature[64],
                                                         const uint8_t public_key[32],
                                                         const ctp_ed25519_domain *domain,
                                                         const uint8_t *message, size_t length) {
    PREFER_IFMA(ctp_ed25519_verify_any_order_vartime, signature, public_key, domain, message,
                length)
    const ctp_ed25519_signed_message in = {signature, public_key, message, length};
    decoded_signature c;
    if (!decode_signature_vartime(&c, &in, domain)) {
        return 0;
    }
    lattice_vector fraction;
    const word negative = sc_split_vartime(&fraction, &c.k);

    term terms[2];
    sc scaled;
    term_vartime(&terms[0], &c.points[0], fraction.t, 1);
    term_vartime(&terms[1], &c.points[1], fraction.r, negative ^ 1);
    sc_from_words(&scaled, fraction.t);
    sc_mul(&scaled, &scaled, &c.s);
    return sum_has_small_order_vartime(&scaled, terms, 2);
}

#endif
