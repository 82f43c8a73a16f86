/* Lists the ECDSA curves of this build. It is a file of its own, so that only a program which calls
 * ctp_ecdsa_at links them all. */
#include <ctperf/built_ecdsa.h>

#define ADDRESS(name) &ctp_ecdsa_##name,

const ctp_ecdsa_curve *ctp_ecdsa_at(size_t index) {
    static const ctp_ecdsa_curve *const curves[] = {CTP_EACH_ECDSA_CURVE(ADDRESS) NULL};
    return index < sizeof curves / sizeof(ctp_ecdsa_curve *) ? curves[index] : NULL;
}
