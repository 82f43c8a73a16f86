/* Keccak-f[1600], for any kind of register that holds a lane. Lane (x, y) has the index x + 5y.
 *
 * The includer names the function KECCAK, gives its attributes in TARGET, and defines the type
 * `lane` and these steps: LOAD(bytes)   STORE(bytes, a)   CONSTANT(pointer to a uint64_t) XOR(a, b)
 * XOR3(a, b, c)   CHI(a, b, c) = a ^ (~b & c) XOR_ROTATED(a, b) = a ^ (b rotated left by 1)
 *   ROTATED_XOR(a, b, bits) = (a ^ b) rotated left; a macro, as some CPUs need literal bits
 */
#include "hash/kernels.h"

/* The end of theta, and rho, for one lane. */
#define RHO(i, bits) ROTATED_XOR(a[i], effect[(i) % 5], bits)

/* Chi on the five lanes that pi gathers into row y. */
#define ROW(y, ...)                                                                                \
    do {                                                                                           \
        const lane b[5] = {__VA_ARGS__};                                                           \
        out[5 * (y) + 0] = CHI(b[0], b[1], b[2]);                                                  \
        out[5 * (y) + 1] = CHI(b[1], b[2], b[3]);                                                  \
        out[5 * (y) + 2] = CHI(b[2], b[3], b[4]);                                                  \
        out[5 * (y) + 3] = CHI(b[3], b[4], b[0]);                                                  \
        out[5 * (y) + 4] = CHI(b[4], b[0], b[1]);                                                  \
    } while (0)

#define PARITY(x) XOR3(XOR3(a[x], a[(x) + 5], a[(x) + 10]), a[(x) + 15], a[(x) + 20])

CTP_INLINE_UNLESS_SMALL TARGET void keccak_round(lane *restrict out, const lane *restrict a,
                                                 const uint64_t *constant) {
    const lane c[5] = {PARITY(0), PARITY(1), PARITY(2), PARITY(3), PARITY(4)};
    const lane effect[5] = {XOR_ROTATED(c[4], c[1]), XOR_ROTATED(c[0], c[2]),
                            XOR_ROTATED(c[1], c[3]), XOR_ROTATED(c[2], c[4]),
                            XOR_ROTATED(c[3], c[0])};
    ROW(0, XOR(a[0], effect[0]), RHO(6, 44), RHO(12, 43), RHO(18, 21), RHO(24, 14));
    out[0] = XOR(out[0], CONSTANT(constant));
    ROW(1, RHO(3, 28), RHO(9, 20), RHO(10, 3), RHO(16, 45), RHO(22, 61));
    ROW(2, RHO(1, 1), RHO(7, 6), RHO(13, 25), RHO(19, 8), RHO(20, 18));
    ROW(3, RHO(4, 27), RHO(5, 36), RHO(11, 10), RHO(17, 15), RHO(23, 56));
    ROW(4, RHO(2, 62), RHO(8, 55), RHO(14, 39), RHO(15, 41), RHO(21, 2));
}

TARGET size_t KECCAK(uint8_t state[200], const uint8_t *data, size_t length, size_t rate) {
    lane even[25], odd[25];
    CTP_UNROLL(25)
    for (size_t i = 0; i < 25; i++) {
        even[i] = LOAD(state + 8 * i);
    }
    size_t taken = 0;
    do {
        CTP_UNROLL(21)
        for (size_t i = 0; i < CTP_HASH_MAX_BLOCK_BYTES / 8; i++) {
            if (8 * i < rate) {
                even[i] = XOR(even[i], LOAD(data + taken + 8 * i));
            }
        }
        for (int round = 0; round < 24; round += 2) {
            keccak_round(odd, even, ctp_keccak_constants + round);
            keccak_round(even, odd, ctp_keccak_constants + round + 1);
        }
        taken += rate;
    } while (rate > 0 && length - taken >= rate);
    CTP_UNROLL(25)
    for (size_t i = 0; i < 25; i++) {
        STORE(state + 8 * i, even[i]);
    }
    return taken;
}
