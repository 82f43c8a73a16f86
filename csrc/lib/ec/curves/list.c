/* Lists the curves of this build. It is a file of its own, so that only a program which calls
 * ctp_curve_at links them all. */
#include <ctperf/built_curves.h>

#define ADDRESS(name) &ctp_curve_##name,

const ctp_curve *ctp_curve_at(size_t index) {
    static const ctp_curve *const curves[] = {CTP_EACH_CURVE(ADDRESS) NULL};
    return index < sizeof curves / sizeof(ctp_curve *) ? curves[index] : NULL;
}
