/* DER has one form for each signature, and nothing that a fuzzer makes up verifies. */
#include "harness.h"

#include <ctperf/der_signature.h>
#include <ctperf/ecdsa.h>
#include <ctperf/ed25519.h>
#include <ctperf/rsa_encoding.h>

enum { MOST_INTEGER_BYTES = 120, MOST_MODULUS_BYTES = 512 };

static const uint8_t DIGEST[32] = {1, 2, 3};

static void check_der(size_t size, const uint8_t *der, size_t length) {
    uint8_t *fixed = malloc(2 * size), *again = malloc(2 * size + CTP_DER_OVERHEAD);
    REQUIRE(fixed && again);
    if (ctp_der_signature_decode_vartime(fixed, size, der, length) == CTP_DER_OK) {
        REQUIRE(same(again, ctp_der_signature_encode_vartime(again, fixed, size), der, length));
    }
    free(fixed);
    free(again);
}

static void check_ecdsa(const ctp_ecdsa_curve *curve, const uint8_t *der, size_t length) {
    uint8_t key[CTP_ECDSA_MAX_BYTES] = {0, 0x5a}, xy[2 * sizeof key], fixed[2 * sizeof key];
    if (ctp_der_signature_decode_vartime(fixed, curve->bytes, der, length) == CTP_DER_OK) {
        REQUIRE(ctp_ecdsa_public_key(curve, xy, key) == CTP_ECDSA_OK);
        REQUIRE(ctp_ecdsa_verify_vartime(curve, xy, fixed, DIGEST, sizeof DIGEST) != CTP_ECDSA_OK);
    }
}

static void check_ed25519(const uint8_t *signature, const uint8_t *message, size_t length) {
    ctp_ed25519_key key;
    ctp_ed25519_expand(&key, DIGEST);
    REQUIRE(!ctp_ed25519_verify_vartime(signature, key.public_key, NULL, message, length));
}

static void check_pss(size_t spare_bits, const uint8_t *encoded, size_t length) {
    ctp_pss pss = {.hash = &ctp_hash_sha256, .mask_hash = &ctp_hash_sha256};
    pss.salt_length = ctp_pss_salt_length_vartime(encoded, 8 * length - spare_bits, &pss);
    REQUIRE(!ctp_pss_verify(encoded, 8 * length - spare_bits, &pss, DIGEST));
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    if (size < 2) {
        return 0;
    }
    const uint8_t kind = input[0] % 4, choice = input[1], *rest = input + 2;
    const size_t length = size - 2;
    if (kind == 0) {
        check_der(1 + choice % MOST_INTEGER_BYTES, rest, length);
    } else if (kind == 1 && ctp_ecdsa_at(choice)) {
        check_ecdsa(ctp_ecdsa_at(choice), rest, length);
    } else if (kind == 2 && length >= 64) {
        check_ed25519(rest, rest + 64, length - 64);
    } else if (kind == 3 && length > 0 && length <= MOST_MODULUS_BYTES) {
        check_pss(choice % 8, rest, length);
    }
    return 0;
}
