/* Strict DER encoding and decoding of (r, s). <ctperf/der_signature.h> has the contracts. */
#include <ctperf/der_signature.h>
#include <string.h>

enum { INTEGER = 0x02, SEQUENCE = 0x30, LONG_FORM = 0x80, SIGN_BIT = 0x80 };

typedef struct {
    const uint8_t *data;
    size_t length;
} span;

static span skip(span s, size_t count) {
    return (span){s.data + count, s.length - count};
}

/* Zero keeps one digit. */
static span without_leading_zeros(span digits) {
    while (digits.length > 1 && digits.data[0] == 0) {
        digits = skip(digits, 1);
    }
    return digits;
}

static size_t integer_length(span digits) {
    return digits.length + (digits.data[0] >= SIGN_BIT);
}

static uint8_t *write_integer(uint8_t *out, span digits) {
    const size_t length = integer_length(digits);
    out[0] = INTEGER;
    out[1] = (uint8_t)length;
    out[2] = 0;
    memcpy(out + 2 + length - digits.length, digits.data, digits.length);
    return out + 2 + length;
}

size_t ctp_der_signature_encode_vartime(uint8_t *der, const uint8_t *fixed, size_t size) {
    const span r = without_leading_zeros((span){fixed, size});
    const span s = without_leading_zeros((span){fixed + size, size});
    const size_t length = 4 + integer_length(r) + integer_length(s);
    uint8_t *out = der;
    *out++ = SEQUENCE;
    if (length >= LONG_FORM) {
        *out++ = LONG_FORM | 1;
    }
    *out++ = (uint8_t)length;
    return (size_t)(write_integer(write_integer(out, r), s) - der);
}

/* Take one element off the front of `rest`. */
static ctp_der_status read_element(span *content, span *rest, uint8_t tag) {
    if (rest->length < 2) {
        return CTP_DER_CUT_SHORT;
    }
    if (rest->data[0] != tag) {
        return CTP_DER_WRONG_TAG;
    }
    const size_t header = rest->data[1] == (LONG_FORM | 1) ? 3 : 2;
    if (rest->length < header) {
        return CTP_DER_CUT_SHORT;
    }
    const size_t length = rest->data[header - 1];
    if ((length >= LONG_FORM) != (header == 3)) {
        return CTP_DER_LENGTH_NOT_MINIMAL;
    }
    if (rest->length - header < length) {
        return CTP_DER_CUT_SHORT;
    }
    *content = (span){rest->data + header, length};
    *rest = skip(*rest, header + length);
    return CTP_DER_OK;
}

static ctp_der_status read_integer(uint8_t *out, size_t size, span *rest) {
    span content;
    const ctp_der_status status = read_element(&content, rest, INTEGER);
    if (status != CTP_DER_OK) {
        return status;
    }
    if (content.length == 0) {
        return CTP_DER_INTEGER_NOT_MINIMAL;
    }
    if (content.data[0] >= SIGN_BIT) {
        return CTP_DER_NEGATIVE;
    }
    const span digits = without_leading_zeros(content);
    if (integer_length(digits) != content.length) {
        return CTP_DER_INTEGER_NOT_MINIMAL;
    }
    if (digits.length > size) {
        return CTP_DER_TOO_LARGE;
    }
    memcpy(out + size - digits.length, digits.data, digits.length);
    return CTP_DER_OK;
}

ctp_der_status ctp_der_signature_decode_vartime(uint8_t *fixed, size_t size, const uint8_t *der,
                                                size_t length) {
    span rest = {der, length};
    span fields = {0};
    memset(fixed, 0, 2 * size);
    ctp_der_status status = read_element(&fields, &rest, SEQUENCE);
    for (size_t i = 0; i < 2 && status == CTP_DER_OK; i++) {
        status = read_integer(fixed + i * size, size, &fields);
    }
    return status == CTP_DER_OK && (fields.length || rest.length) ? CTP_DER_TRAILING_BYTES : status;
}
