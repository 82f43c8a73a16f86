/* Defines the public functions of <ctperf/pairing.h>, which call the methods of a descriptor. */
#define KIND pairing
#include "forward.h"

#include "pairing_methods.h"

const ctp_field *ctp_pairing_tower(const ctp_pairing *pairing, size_t level) {
    const ctp_pairing_methods *methods = CTP_METHODS(pairing);
    return level < sizeof methods->tower / sizeof(ctp_field *) ? methods->tower[level] : NULL;
}
