/* The signatures of ECDSA and DSA in DER: SEQUENCE { INTEGER r, INTEGER s }.
 *
 * The fixed form is r and then s, big-endian, in `size` bytes each, for a size from 1 to 120.
 * A signature is public. Overlap: none.
 */
#ifndef CTPERF_DER_SIGNATURE_H
#define CTPERF_DER_SIGNATURE_H

#include <stddef.h>
#include <stdint.h>

/* The most that DER adds to the fixed form. */
enum { CTP_DER_OVERHEAD = 9 };

typedef enum {
    CTP_DER_OK,
    CTP_DER_WRONG_TAG,
    CTP_DER_CUT_SHORT,
    CTP_DER_TRAILING_BYTES,
    CTP_DER_LENGTH_NOT_MINIMAL,  /* or indefinite, or beyond that of any signature */
    CTP_DER_INTEGER_NOT_MINIMAL, /* or empty */
    CTP_DER_NEGATIVE,
    CTP_DER_TOO_LARGE, /* r or s does not fit in `size` bytes */
} ctp_der_status;

/* Writes the DER form of a fixed-form signature, and returns its length. */
size_t ctp_der_signature_encode_vartime(uint8_t *der, const uint8_t *fixed, size_t size);

/* Reads DER into the fixed form. It accepts exactly what the encoder writes. */
ctp_der_status ctp_der_signature_decode_vartime(uint8_t *fixed, size_t size, const uint8_t *der,
                                                size_t length);

#endif
