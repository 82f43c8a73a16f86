/* Encodes and decodes points of G1 and G2: x and, unless compressed, y, each with its highest
 * coefficient first. flags.h has the flag bits. A template on GROUP and FIELD. */
#include "flags.h"

#include <string.h>

/* Reverses the order of an element's coefficients. */
CTP_INLINE void P(reorder)(uint8_t out[F(bytes)], const uint8_t in[F(bytes)]) {
    for (size_t at = 0; at < F(bytes); at += FP_BYTES) {
        memcpy(out + at, in + F(bytes) - FP_BYTES - at, FP_BYTES);
    }
}

CTP_OUT_OF_LINE void P(to_wire)(uint8_t out[F(bytes)], const FIELD *a) {
    uint8_t bytes[F(bytes)];
    F(to_bytes)(bytes, a);
    P(reorder)(out, bytes);
}

/* Whether y follows -y in the order of their encodings. */
CTP_OUT_OF_LINE word P(is_larger)(const FIELD *y) {
    uint8_t own[F(bytes)], other[F(bytes)];
    FIELD opposite;
    F(neg)(&opposite, y);
    P(to_wire)(own, y);
    P(to_wire)(other, &opposite);
    word borrow = 0;
    for (int i = F(bytes) - 1; i >= 0; i--) {
        borrow = top_bit((word)other[i] - own[i] - borrow);
        CTP_BARRIER(word, borrow);
    }
    return borrow;
}

CTP_OUT_OF_LINE size_t P(method_encode)(uint8_t *encoding, const uint8_t *a, int compressed) {
    PROJECTIVE p;
    AFFINE q;
    P(load)(&p, a);
    const word finite = mask_of(P(to_affine)(&q, &p));
    word flags = (finite & FLAGS_UNCOMPRESSED) | (~finite & FLAGS_UNCOMPRESSED_INFINITY);
    encoding[0] = 0;
    P(to_wire)(encoding + FLAG_BYTES, &q.x);
    if (compressed) {
        flags = FLAGS_SMALLER | (mask_of(P(is_larger)(&q.y)) & FLAGS_LARGER);
        flags = (finite & flags) | (~finite & FLAGS_INFINITY);
    } else {
        P(to_wire)(encoding + FLAG_BYTES + F(bytes), &q.y);
    }
    encoding[0] |= (uint8_t)flags;
    return FLAG_BYTES + (size_t)(compressed ? 1 : 2) * F(bytes);
}

CTP_OUT_OF_LINE ctp_point_status P(decompress_vartime)(AFFINE *out, const uint8_t *x, word larger) {
    if (!F(from_bytes)(&out->x, x)) {
        return CTP_POINT_NOT_CANONICAL;
    }
    FIELD square;
    P(right_side)(&square, &out->x);
    if (!F(sqrt)(&out->y, &square)) {
        return CTP_POINT_OFF_CURVE;
    }
    if (larger && F(is_zero)(&out->y)) {
        return CTP_POINT_WRONG_FLAGS;
    }
    F(neg_if)(&out->y, P(is_larger)(&out->y) ^ larger);
    return CTP_POINT_VALID;
}

/* Changes `out` only to a valid finite point. */
CTP_OUT_OF_LINE ctp_point_status P(decode_vartime)(PROJECTIVE *out, const uint8_t *encoding,
                                                   size_t length) {
    const int compressed = length == FLAG_BYTES + F(bytes);
    if (!compressed && length != FLAG_BYTES + (size_t)2 * F(bytes)) {
        return CTP_POINT_WRONG_LENGTH;
    }
    uint8_t wire[FLAG_BYTES + 2 * F(bytes)] = {0};
    memcpy(wire, encoding, length);
    const int flags = FLAG_BYTES ? wire[0] : wire[0] & FLAGS;
    wire[0] ^= (uint8_t)flags;
    uint8_t any = 0;
    for (size_t i = 0; i < length; i++) {
        any |= wire[i];
    }
    const int infinity = flags == (compressed ? FLAGS_INFINITY : FLAGS_UNCOMPRESSED_INFINITY);
    const int finite =
        compressed ? flags == FLAGS_SMALLER || flags == FLAGS_LARGER : flags == FLAGS_UNCOMPRESSED;
    if (infinity && !any) {
        return CTP_POINT_VALID;
    }
    if (!finite) {
        return infinity ? CTP_POINT_NOT_CANONICAL : CTP_POINT_WRONG_FLAGS;
    }

    uint8_t xy[2 * F(bytes)];
    AFFINE q;
    P(reorder)(xy, wire + FLAG_BYTES);
    P(reorder)(xy + F(bytes), wire + FLAG_BYTES + F(bytes));
    const ctp_point_status status =
        compressed ? P(decompress_vartime)(&q, xy, flags == FLAGS_LARGER) : P(load_affine)(&q, xy);
    if (status == CTP_POINT_VALID) {
        *out = (PROJECTIVE){q.x, q.y, F(one)};
    }
    return status;
}

CTP_OUT_OF_LINE ctp_point_status P(method_decode_vartime)(uint8_t *out, const uint8_t *encoding,
                                                          size_t length) {
    PROJECTIVE p;
    P(identity)(&p);
    const ctp_point_status status = P(decode_vartime)(&p, encoding, length);
    P(store)(out, &p);
    return status;
}
