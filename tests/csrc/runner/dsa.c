/* <ctperf/dsa.h>. The first three inputs are p, q and g. */
#include <ctperf/dsa.h>

#include "check.h"

static ctp_bignum_scratch scratch;

static ctp_dsa_domain domain_of(const bytes *in) {
    return (ctp_dsa_domain){in[0].data, in[1].data, in[2].data, in[0].length, in[1].length};
}

/* In: x, and a digest, whose length says which hash made it. Out: y, r, s. */
static void dsa_sign(uint8_t *out, const bytes *in) {
    const ctp_hash *const hashes[] = {&ctp_hash_sha1,   &ctp_hash_sha224, &ctp_hash_sha256,
                                      &ctp_hash_sha384, &ctp_hash_sha512, NULL};
    const ctp_dsa_domain domain = domain_of(in);
    ctp_dsa_public_key(&domain, out, in[3].data, &scratch);
    for (const ctp_hash *const *hash = hashes; *hash; hash++)
        if ((*hash)->digest_bytes == in[4].length)
            ctp_dsa_sign(&domain, out + domain.p_bytes, in[3].data, *hash, in[4].data, in[4].length,
                         NULL, 0, &scratch);
}

/* In: y, the signature, a digest. */
static void dsa_verify(uint8_t *out, const bytes *in) {
    const ctp_dsa_domain domain = domain_of(in);
    out[0] = (uint8_t)ctp_dsa_verify_vartime(&domain, in[3].data, in[4].data, in[5].data,
                                             in[5].length, &scratch);
}

#define ANY ANY_LENGTH

const operation dsa_operations[] = {
    {"dsa_sign", dsa_sign, ANY, {ANY, ANY, ANY, ANY, ANY}, ONCE},
    {"dsa_verify", dsa_verify, 1, {ANY, ANY, ANY, ANY, ANY, ANY}, ONCE},
    {0},
};
