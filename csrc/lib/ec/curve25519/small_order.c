/* Ed25519 verification that refuses public keys of small order.
 *
 * Verification multiplies its equation by 8, which turns such a key into the identity. The message
 * then drops out too, so one signature would be valid for every message.
 */
#include <ctperf/ed25519.h>

enum { SIGN_BIT = 0x80 };

/* The y of the eight points: 1, -1, 0, and the two roots of d y^4 + 2 y^2 = 1. */
static const uint8_t SMALL_ORDER_Y[][32] = {
    {1},
    {0xec, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
     0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
     0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f},
    {0},
    {0xc7, 0x17, 0x6a, 0x70, 0x3d, 0x4d, 0xd8, 0x4f, 0xba, 0x3c, 0x0b,
     0x76, 0x0d, 0x10, 0x67, 0x0f, 0x2a, 0x20, 0x53, 0xfa, 0x2c, 0x39,
     0xcc, 0xc6, 0x4e, 0xc7, 0xfd, 0x77, 0x92, 0xac, 0x03, 0x7a},
    {0x26, 0xe8, 0x95, 0x8f, 0xc2, 0xb2, 0x27, 0xb0, 0x45, 0xc3, 0xf4,
     0x89, 0xf2, 0xef, 0x98, 0xf0, 0xd5, 0xdf, 0xac, 0x05, 0xd3, 0xc6,
     0x33, 0x39, 0xb1, 0x38, 0x02, 0x88, 0x6d, 0x53, 0xfc, 0x05},
};

int ctp_ed25519_has_small_order_vartime(const uint8_t encoding[32]) {
    for (size_t row = 0; row < sizeof SMALL_ORDER_Y / sizeof *SMALL_ORDER_Y; row++) {
        const uint8_t *y = SMALL_ORDER_Y[row];
        size_t same = 0;
        while (same < 31 && encoding[same] == y[same]) {
            same++;
        }
        if (same == 31 && (encoding[31] & ~SIGN_BIT) == y[31]) {
            return 1;
        }
    }
    return 0;
}

int ctp_ed25519_verify_vartime(const uint8_t signature[64], const uint8_t public_key[32],
                               const ctp_ed25519_domain *domain, const uint8_t *message,
                               size_t length) {
    return !ctp_ed25519_has_small_order_vartime(public_key) &&
           ctp_ed25519_verify_any_order_vartime(signature, public_key, domain, message, length);
}

int ctp_ed25519_verify_batch_vartime(const ctp_ed25519_signed_message *batch, size_t count,
                                     const ctp_ed25519_domain *domain, const uint8_t entropy[32],
                                     void *scratch) {
    for (size_t i = 0; i < count; i++) {
        if (ctp_ed25519_has_small_order_vartime(batch[i].public_key)) {
            return 0;
        }
    }
    return ctp_ed25519_verify_batch_any_order_vartime(batch, count, domain, entropy, scratch);
}
