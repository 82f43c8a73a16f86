/* BearSSL's curves are reached through tables of functions. */
#include <bearssl/bearssl_ec.h>

size_t p256_public_key(unsigned char *point, const unsigned char *scalar) {
    return br_ec_p256_m31.mulgen(point, scalar, 32, BR_EC_secp256r1);
}
