/* A point that decodes lies on its curve, and no other bytes of that form decode to it. */
#include "harness.h"

#include <ctperf/curve.h>
#include <ctperf/ecdsa.h>
#include <ctperf/ed25519.h>
#include <ctperf/ristretto255.h>

enum { MOST_POINT_BYTES = 3 * 96 };

static void check_group(const ctp_group *group, const uint8_t *encoding, size_t length) {
    uint8_t point[MOST_POINT_BYTES], again[MOST_POINT_BYTES], bytes[MOST_POINT_BYTES];
    REQUIRE(3 * ctp_field_bytes(ctp_group_coordinates(group)) <= sizeof point);
    if (ctp_group_decode_vartime(group, point, encoding, length) != CTP_POINT_VALID) {
        ctp_group_identity(group, again);
        REQUIRE(ctp_group_equal(group, point, again));
        return;
    }
    int canonical = 0;
    for (int compressed = 0; compressed < 2; compressed++) {
        const size_t written = ctp_group_encode(group, bytes, point, compressed);
        canonical |= same(bytes, written, encoding, length);
        REQUIRE(ctp_group_decode_vartime(group, again, bytes, written) == CTP_POINT_VALID);
        REQUIRE(ctp_group_equal(group, point, again));
    }
    REQUIRE(canonical);
    if (ctp_group_to_xy(group, bytes, point)) {
        REQUIRE(ctp_group_from_xy(group, again, bytes) == CTP_POINT_VALID);
    }
}

static void check_public_key(const ctp_ecdsa_curve *curve, const uint8_t *encoding, size_t length) {
    uint8_t xy[2 * CTP_ECDSA_MAX_BYTES], bytes[1 + sizeof xy];
    if (ctp_ecdsa_decode_vartime(curve, xy, encoding, length) == CTP_ECDSA_OK) {
        const size_t written = ctp_ecdsa_encode(curve, bytes, xy, length == 1 + curve->bytes);
        REQUIRE(same(bytes, written, encoding, length));
    }
}

static void check_curve25519(const uint8_t encoding[32]) {
    ctp_ristretto255 element;
    uint8_t bytes[32];
    (void)ctp_ed25519_is_point_vartime(encoding);
    if (ctp_ristretto255_decode(&element, encoding)) {
        ctp_ristretto255_encode(bytes, &element);
        REQUIRE(same(bytes, sizeof bytes, encoding, 32));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    if (size == 0) {
        return 0;
    }
    const ctp_curve *curve = ctp_curve_at(input[0] / 4);
    const ctp_ecdsa_curve *signing = ctp_ecdsa_at(input[0] / 4);
    const int kind = input[0] % 4;
    if (kind < 2 && curve && (kind == 0 || curve->g2)) {
        check_group(kind == 0 ? curve->g1 : curve->g2, input + 1, size - 1);
    } else if (kind == 2 && signing) {
        check_public_key(signing, input + 1, size - 1);
    } else if (kind == 3 && size == 1 + 32) {
        check_curve25519(input + 1);
    }
    return 0;
}
