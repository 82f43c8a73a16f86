/* The rounds of AES-NI and of VAES. The includer defines the type `native`, and WITH(name) and
 * SHUFFLE_BYTES for the intrinsics of its width. See aes_instructions.h for the rest. */
#define STEP(name, x, key) ((vector)WITH(name)((native)(x), (native)(key)))

CTP_INLINE TARGET vector first_round(vector x, const ctp_aes_key *key, int decrypting) {
    return x ^ load_repeated(key->round_keys[decrypting ? key->rounds : 0]);
}

/* Decryption's keys are made as they are needed, beside the rounds, so that one key serves both. */
CTP_INLINE TARGET vector middle_round(vector x, const ctp_aes_key *key, int round, int decrypting) {
    if (decrypting) {
        const __m128i unmixed =
            _mm_aesimc_si128(_mm_loadu_si128((const void *)key->round_keys[key->rounds - round]));
        return STEP(aesdec, x, load_repeated(&unmixed));
    }
    return STEP(aesenc, x, load_repeated(key->round_keys[round]));
}

CTP_INLINE TARGET vector last_round(vector x, const ctp_aes_key *key, int decrypting) {
    return decrypting ? STEP(aesdeclast, x, load_repeated(key->round_keys[0]))
                      : STEP(aesenclast, x, load_repeated(key->round_keys[key->rounds]));
}

CTP_INLINE TARGET vector substitute_repeated(vector x) {
    return STEP(aesenclast, x, (vector){0});
}

CTP_INLINE TARGET vector swap_bytes(vector x) {
    static const uint8_t ORDER[16] = {3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12};
    return (vector)SHUFFLE_BYTES((native)x, (native)load_repeated(ORDER));
}

#include "cipher/aes_instructions.h"
