/* The RSA operations that need only the public key: exponentiation by e, blinding and unblinding.
 */
#ifndef CTPERF_RSA_CLIENT_H
#define CTPERF_RSA_CLIENT_H

#include "bignum/power.h"
#include "keys.h"

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_public_vartime)(uint8_t *out, const uint8_t *in,
                                                     const ctp_rsa_public_key *key,
                                                     const uint8_t *e, size_t e_length,
                                                     ctp_bignum_scratch *scratch) {
    public_exponent exponent;
    ring n;
    number x;
    RETURN_ON_FAILURE(load_exponent(&exponent, e, e_length));
    RETURN_ON_FAILURE(load_public_ring(&n, key));
    RETURN_ON_FAILURE(load_input(x, in, key->bytes, n.m));
    power(&(power_job){x, exponent.value, &n}, 1, exponent.bits, PUBLIC_EXPONENT, scratch);
    store(out, key->bytes, x);
    return CTP_RSA_OK;
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_blind)(uint8_t *blinded, uint8_t *inverse,
                                            const uint8_t *message, const uint8_t *r,
                                            const ctp_rsa_public_key *key, const uint8_t *e,
                                            size_t e_length, ctp_bignum_scratch *scratch) {
    public_exponent exponent;
    ring n;
    number m, x, undo;
    RETURN_ON_FAILURE(load_exponent(&exponent, e, e_length));
    RETURN_ON_FAILURE(load_public_ring(&n, key));
    RETURN_ON_FAILURE(load_input(m, message, key->bytes, n.m));
    if (load_input(x, r, key->bytes, n.m) != CTP_RSA_OK || declassify(is_word(x, 0, n.count))) {
        return CTP_RSA_BLIND_OUT_OF_RANGE;
    }
    /* One inversion, of m r, tests both for a factor of n and gives 1/r. */
    multiply_modulo(undo, m, x, &n);
    if (!declassify(invert(undo, undo, &n))) {
        return declassify(invert(undo, m, &n)) ? CTP_RSA_BLIND_NOT_COPRIME
                                               : CTP_RSA_MESSAGE_NOT_COPRIME;
    }
    multiply_modulo(undo, undo, m, &n);
    power(&(power_job){x, exponent.value, &n}, 1, exponent.bits, PUBLIC_EXPONENT, scratch);
    multiply_modulo(x, x, m, &n);
    store(blinded, key->bytes, x);
    store(inverse, key->bytes, undo);
    return CTP_RSA_OK;
}

ctp_rsa_status CTP_WORD_IMPL(ctp_rsa_unblind)(uint8_t *signature, const uint8_t *blind_signature,
                                              const uint8_t *inverse,
                                              const ctp_rsa_public_key *key) {
    ring n;
    number x, undo;
    RETURN_ON_FAILURE(load_public_ring(&n, key));
    RETURN_ON_FAILURE(load_input(x, blind_signature, key->bytes, n.m));
    RETURN_ON_FAILURE(load_input(undo, inverse, key->bytes, n.m));
    multiply_modulo(x, x, undo, &n);
    store(signature, key->bytes, x);
    return CTP_RSA_OK;
}

#endif
