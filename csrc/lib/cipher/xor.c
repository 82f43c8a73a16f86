/* XOR of two buffers: the portable implementation, and the choice of a vector one. */
#include "cipher/kernels.h"
#include "common/endian.h"
#include "common/stack.h"

#include <ctperf/xor.h>

CTP_OUT_OF_LINE void portable(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t length) {
    for (; length >= 16; length -= 16, out += 16, a += 16, b += 16) {
        const uint64_t low = load_le64(a) ^ load_le64(b);
        store_le64(out + 8, load_le64(a + 8) ^ load_le64(b + 8));
        store_le64(out, low);
    }
    for (size_t at = 0; at < length; at++) {
        out[at] = a[at] ^ b[at];
    }
}

void ctp_xor(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t length) {
    const size_t most = length & ~(size_t)(XOR_STRIDE - 1);
    if (most > 0) {
        WIDEST(ctp_xor, portable)(out, a, b, most);
    }
    if (most < length) {
        portable(out + most, a + most, b + most, length - most);
    }
    ctp_wipe_frame();
}
