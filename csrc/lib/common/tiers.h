/* Code for a curve other than Curve25519 has a copy for each tier, rather than for each back end.
 *
 * Its instance.c is compiled with CTP_CURVE and CTP_TIER, such as p256 and w64. It defines tables
 * of methods, and one descriptor leads to a table's copies.
 */
#ifndef CTPERF_TIERS_H
#define CTPERF_TIERS_H

#include "common/dispatch.h"

typedef enum {
    CTP_TIER_TUNED, /* generated assembly */
    CTP_TIER_W64,   /* portable C */
    CTP_TIER_W32,
    CTP_TIER_COUNT
} ctp_tier;

ctp_tier ctp_tier_current(void);

#define CTP_METHODS(descriptor) ((descriptor)->tiers[ctp_tier_current()])

/* ctp_p256_<name>, and this tier's copy of it. */
#define CTP_OF_CURVE(name) CTP_JOIN(CTP_JOIN(ctp, CTP_CURVE), name)
#define CTP_OF_TIER(name) CTP_JOIN(CTP_OF_CURVE(name), CTP_TIER)

/* What all tiers share is defined with the first. */
#ifdef CTP_FIRST_TIER
#define CTP_ONCE(...) __VA_ARGS__
#else
#define CTP_ONCE(...)
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one. */

/* Defines the descriptor CTP_OF_CURVE(name), and begins this tier's table:
 *
 *     CTP_DESCRIPTOR(ctp_group, g1) = {.add = ...};
 */
#define CTP_DESCRIPTOR(type, name)                                                                 \
    extern const type CTP_OF_CURVE(name);                                                          \
    extern const type##_methods CTP_JOIN(CTP_OF_CURVE(name), tuned),                               \
        CTP_JOIN(CTP_OF_CURVE(name), w64), CTP_JOIN(CTP_OF_CURVE(name), w32);                      \
    CTP_ONCE(const type CTP_OF_CURVE(name) = {{                                                    \
                 CTP_IF(tuned, &CTP_JOIN(CTP_OF_CURVE(name), tuned)),                              \
                 CTP_IF(w64, &CTP_JOIN(CTP_OF_CURVE(name), w64)),                                  \
                 CTP_IF(w32, &CTP_JOIN(CTP_OF_CURVE(name), w32)),                                  \
             }};)                                                                                  \
    const type##_methods CTP_OF_TIER(name)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Defines ctp_curve_p256, from the members of a ctp_curve. */
#define CTP_DEFINE_CURVE(...)                                                                      \
    CTP_ONCE(const ctp_curve CTP_JOIN(ctp_curve, CTP_CURVE) = {__VA_ARGS__};)

#endif
