/* Runs each operation on two secrets, and prints those that leave different stacks behind. */
#include <ctperf/aes.h>
#include <ctperf/backend.h>
#include <ctperf/curve.h>
#include <ctperf/ecdsa.h>
#include <ctperf/ed25519.h>
#include <ctperf/f25519.h>
#include <ctperf/hmac.h>
#include <ctperf/ristretto255.h>
#include <ctperf/rsa.h>
#include <ctperf/rsa_encoding.h>
#include <ctperf/salsa20.h>
#include <ctperf/scalar25519.h>
#include <ctperf/sha512.h>
#include <ctperf/umac.h>
#include <ctperf/x25519.h>
#include <ctperf/xor.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static uint8_t secret[64], out[64];
static const uint8_t base[32] = {9};
static ctp_ed25519_key key;
static ctp_ristretto255 element;
static ctp_f25519 limbs;

/* Coprime numbers stand in for primes: signing and recovery get as far as their last checks. */
static uint8_t p[128], q[128], x[256], y[256];
static const uint8_t e[] = {1, 0, 1};
static ctp_rsa_key rsa;
static ctp_rsa_exponents exponents;
static ctp_bignum_scratch room;
static const ctp_pss pss = {&ctp_hash_sha384, &ctp_hash_sha384, 48};

static void set_rsa_key(void) {
    memset(p, secret[0] | 0xc1, sizeof p);
    memset(q, secret[0] | 0xc1, sizeof q);
    p[0] = q[0] = 0xff;
    q[1] ^= 2;
    memset(x, secret[0], sizeof x);
    ctp_rsa_key_from_primes(&rsa, p, sizeof p, q, sizeof q);
}

static uint8_t bulk[2500];
static ctp_aes_key aes;
static ctp_aes_ctr ctr;
static ctp_salsa20 salsa;
static ctp_umac_key umac_key;
static ctp_umac mac;

static uint8_t *secret_bulk(void) {
    return memset(bulk, secret[0], sizeof bulk);
}

#define OPERATIONS(X)                                                                              \
    X(control, ctp_f25519_from_bytes(&limbs, secret); ctp_f25519_inv(&limbs, &limbs))              \
    X(sha512, ctp_sha512(out, secret, 64))                                                         \
    X(sha1, ctp_hash_digest(out, &ctp_hash_sha1, secret, 64))                                      \
    X(sha512_long, ctp_sha512(out, secret_bulk(), 700))                                            \
    X(sha3, ctp_hash_digest(out, &ctp_hash_sha3_256, secret_bulk(), 700))                          \
    X(aes_expand, ctp_aes_expand(&aes, secret, 32))                                                \
    X(aes_decrypt, ctp_aes_expand(&aes, secret, 32);                                               \
      ctp_aes_decrypt(bulk, &aes, secret_bulk(), 19))                                              \
    X(aes_ctr, ctp_aes_expand(&aes, secret, 32); ctp_aes_ctr_init(&ctr, &aes, base);               \
      ctp_aes_ctr_update(&ctr, bulk, secret_bulk(), 700))                                          \
    X(salsa20, ctp_salsa20_init(&salsa, secret, 32, base, 0);                                      \
      ctp_salsa20_update(&salsa, bulk, secret_bulk(), 2048))                                       \
    X(umac_expand, ctp_umac_expand(&umac_key, secret, 16))                                         \
    X(umac_update, ctp_umac_init(&mac, &umac_key); ctp_umac_update(&mac, secret_bulk(), 2500))     \
    X(umac_verify, ctp_umac_expand(&umac_key, secret, 16); ctp_umac_init(&mac, &umac_key);         \
      ctp_umac_update(&mac, secret_bulk(), 2500); ctp_umac_verify(&mac, base, base, 8))            \
    X(xor_blocks, ctp_xor(bulk, secret_bulk(), bulk + 1000, 301))                                  \
    X(hmac, ctp_hmac(out, &ctp_hash_sha256, secret, 64, secret, 64))                               \
    X(hkdf, ctp_hkdf_expand(out, 64, &ctp_hash_sha384, secret, 48, base, 32))                      \
    X(pss_encode, ctp_pss_encode(y, 2048, &pss, secret, secret))                                   \
    X(pss_verify, memset(y, secret[0], 256); ctp_pss_verify(y, 2048, &pss, secret))                \
    X(scalar_inv, ctp_scalar25519_inv(out, secret))                                                \
    X(expand, ctp_ed25519_expand(&key, secret))                                                    \
    X(sign, ctp_ed25519_expand(&key, secret); ctp_ed25519_sign(out, &key, NULL, base, 32))         \
    X(public_key, ctp_x25519_public_key(out, secret))                                              \
    X(x25519, ctp_x25519(out, secret, base))                                                       \
    X(derive, ctp_ristretto255_derive(&element, secret); ctp_ristretto255_encode(out, &element))   \
    X(power, set_rsa_key(); ctp_bignum_power(y, x, q, 128, p, 128, &room))                         \
    X(rsa_derive, set_rsa_key(); ctp_rsa_derive(&exponents, &rsa, e, 3))                           \
    X(rsa_private, set_rsa_key(); ctp_rsa_private(y, x, &rsa, &exponents, e, 3, secret, &room))    \
    X(rsa_blind, set_rsa_key(); ctp_rsa_blind(x, y, x, x, &rsa.public_key, e, 3, &room))           \
    X(rsa_recover, set_rsa_key();                                                                  \
      ctp_rsa_key_from_exponents(&rsa, &rsa.public_key, e, 3, p, 128, secret, &room))              \
    X(rsa_search, ctp_rsa_search_prime(y, 512, 1, e, 3, secret, &room))                            \
    X(mul, ctp_ristretto255_mul_base(&element, secret);                                            \
      ctp_ristretto255_mul(&element, &element, secret))

static const ctp_ecdsa_curve *curve;
static const ctp_group *group;
static uint8_t k[CTP_ECDSA_MAX_BYTES], peer[2 * sizeof k], point[3 * 96], twisted[3 * 96], gt[6 * 96];
static const ctp_curve *any;

/* These run on each curve of prime order. */
#define CURVE_OPERATIONS(X)                                                                        \
    X(ecdsa_public_key, ctp_ecdsa_public_key(curve, x, k))                                         \
    X(ecdsa_sign,                                                                                  \
      ctp_ecdsa_sign(curve, x, k, &ctp_hash_sha512, base, 32, secret, 32))                         \
    X(ecdsa_nonce, ctp_ecdsa_sign_with_nonce(curve, x, k, k, base, 32))                            \
    X(ecdh, ctp_ecdh(curve, x, k, peer))                                                           \
    X(group_mul, ctp_group_mul_generator(group, point, k);                                         \
      ctp_group_mul_integer(group, point, point, secret, 64))                                      \
    X(group_hash,                                                                                  \
      if (ctp_group_can_hash(group)) ctp_group_hash(group, point, secret, 64, base, 1, 1))         \
    X(field_inv, ctp_field_inv(ctp_group_scalars(group), x, k))                                    \
    X(field_sqrt, ctp_field_sqrt(ctp_group_coordinates(group), x, k))

/* These run on every curve, and those that need a pairing do nothing without one. */
#define GROUP_OPERATIONS(X)                                                                        \
    X(g1_mul, secret_point(any->g1, point); ctp_group_mul(any->g1, point, point, k))               \
    X(g1_encode, secret_point(any->g1, point); ctp_group_encode(any->g1, x, point, 1))             \
    X(g2_mul, if (any->g2) ctp_group_mul(any->g2, twisted, secret_point(any->g2, twisted), k))     \
    X(g2_hash, if (any->g2) ctp_group_hash(any->g2, twisted, secret, 64, base, 1, 1))              \
    X(pairing, if (any->g2) secret_pairing())                                                      \
    X(gt_pow, if (any->g2) ctp_pairing_gt_pow(any->pairing, gt, secret_pairing(), k))

static uint8_t *secret_point(const ctp_group *of, uint8_t *multiple) {
    ctp_group_mul_generator(of, multiple, k);
    return multiple;
}

static uint8_t *secret_pairing(void) {
    secret_point(any->g1, point);
    ctp_pairing_product(any->pairing, gt, point, secret_point(any->g2, twisted), 1);
    return gt;
}

static int set_curve(size_t index) {
    if (!(curve = ctp_ecdsa_at(index))) {
        return 0;
    }
    for (size_t i = 0; ctp_curve_at(i); i++) {
        if (strcmp(ctp_curve_at(i)->name, curve->name) == 0) {
            group = ctp_curve_at(i)->g1;
        }
    }
    ctp_group_generator(group, point);
    return ctp_group_to_xy(group, peer, point);
}

enum { STACK = 1 << 18 };
static _Alignas(4096) uint8_t stack[STACK];
static uint8_t left[2][STACK];
static int turn;

/* The copy is a plain loop: a call would write to the stack that it is reading. */
#define DEFINE(name, calls)                                                                        \
    static void *name(void *unused) {                                                              \
        calls;                                                                                     \
        const volatile uint8_t *const end = __builtin_frame_address(0);                            \
        for (const volatile uint8_t *at = stack; at < end; at++) {                                 \
            left[turn][at - stack] = *at;                                                          \
        }                                                                                          \
        return unused;                                                                             \
    }
OPERATIONS(DEFINE)
CURVE_OPERATIONS(DEFINE)
GROUP_OPERATIONS(DEFINE)

static void compare(const char *name, void *(*operation)(void *)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, STACK);
    /* The first run lets the dynamic linker do its work. */
    for (int run = 0; run < 3; run++) {
        pthread_t thread;
        turn = run & 1;
        memset(stack, 0, STACK);
        memset(left[turn], 0, STACK);
        memset(secret, 0x35 + 0x47 * turn, sizeof secret);
        /* Not in the thread, where a callee might push the register that held this byte. */
        memset(k + 1, secret[0], sizeof k - 1);
        pthread_create(&thread, &attributes, operation, NULL);
        pthread_join(thread, NULL);
    }
    if (memcmp(left[0], left[1], STACK) != 0) {
        printf("%s %s\n", ctp_backend_name(ctp_backend_current()), name);
    }
}

int main(void) {
    for (int backend = 0; backend < CTP_BACKEND_COUNT; backend++) {
        if (ctp_backend_select((ctp_backend)backend)) {
#define COMPARE(name, calls) compare(#name, name);
            OPERATIONS(COMPARE)
            for (size_t i = 0; set_curve(i); i++) {
                CURVE_OPERATIONS(COMPARE)
            }
            for (size_t i = 0; (any = ctp_curve_at(i)); i++) {
                GROUP_OPERATIONS(COMPARE)
            }
        }
    }
}
