/* Catalogue entries for SHA-512. entry.h explains what an entry is. */
#include "entry.h"

#include <ctperf/sha512.h>

/* secret: 375 bytes. The pieces start a block, cross two ends, and leave no room for the length. */
ENTRY(sha512_stream) {
    ctp_sha512_context context;
    ctp_sha512_init(&context);
    ctp_sha512_update(&context, secret, 5);
    ctp_sha512_update(&context, secret + 5, 300);
    ctp_sha512_update(&context, secret + 305, 70);
    ctp_sha512_final(&context, out);
}

ENTRY(sha512_16k) {
    ctp_sha512(out, secret, 16384);
}
