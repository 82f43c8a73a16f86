/* Defines the public functions of <ctperf/group.h>, which call the methods of a descriptor. */
#define KIND group
#include "forward.h"

#include "group_methods.h"

const ctp_field *ctp_group_coordinates(const ctp_group *group) {
    return CTP_METHODS(group)->coordinates;
}

const ctp_field *ctp_group_scalars(const ctp_group *group) {
    return CTP_METHODS(group)->scalars;
}

int ctp_group_can_hash(const ctp_group *group) {
    return CTP_METHODS(group)->hash != NULL;
}
