/* Defines the public functions of <ctperf/field.h>, which call the methods of a descriptor. */
#define KIND field
#include "forward.h"

#include "field_methods.h"

size_t ctp_field_bytes(const ctp_field *field) {
    return CTP_METHODS(field)->bytes;
}

size_t ctp_field_degree(const ctp_field *field) {
    return CTP_METHODS(field)->degree;
}
