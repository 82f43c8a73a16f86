/* AES with ARMv8's instructions. They add the round key first and mix columns last, so their rounds
 * are offset from those of x86. */
#include "common/isa.h"

#if CTP_AARCH64_IMPLS
#define VECTOR_BYTES 16
#define TARGET CTP_FOR_AES
#include "cipher/vector.h"

CTP_INLINE TARGET vector first_round(vector x, const ctp_aes_key *key, int decrypting) {
    return decrypting ? (vector)vaesdq_u8((uint8x16_t)x, vld1q_u8(key->round_keys[key->rounds]))
                      : x;
}

CTP_INLINE TARGET vector middle_round(vector x, const ctp_aes_key *key, int round, int decrypting) {
    if (decrypting) {
        const uint8x16_t unmixed = vaesimcq_u8(vld1q_u8(key->round_keys[key->rounds - round]));
        return (vector)vaesdq_u8(vaesimcq_u8((uint8x16_t)x), unmixed);
    }
    return (vector)vaesmcq_u8(vaeseq_u8((uint8x16_t)x, vld1q_u8(key->round_keys[round - 1])));
}

CTP_INLINE TARGET vector last_round(vector x, const ctp_aes_key *key, int decrypting) {
    if (decrypting) {
        return x ^ load(key->round_keys[0]);
    }
    return (vector)vaeseq_u8((uint8x16_t)x, vld1q_u8(key->round_keys[key->rounds - 1])) ^
           load(key->round_keys[key->rounds]);
}

CTP_INLINE TARGET vector substitute_repeated(vector x) {
    return (vector)vaeseq_u8((uint8x16_t)x, vdupq_n_u8(0));
}

CTP_INLINE TARGET vector swap_bytes(vector x) {
    return (vector)vrev32q_u8((uint8x16_t)x);
}

#define AES_IMPL ctp_aes_aarch64
#include "cipher/aes_instructions.h"
#endif
