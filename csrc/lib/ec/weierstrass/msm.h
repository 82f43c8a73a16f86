/* Multi-scalar multiplication (MSM) of public points, by Pippenger's bucket method with signed
 * digits. A template on GROUP, FIELD and SCALAR, after methods.h.
 *
 * All windows fill their buckets at once, so the input is read once, and never stored: the scratch
 * space stops growing where the windows stop widening.
 *
 * A group that has P(lattice) and P(endomorphism) defines MSM_ENDOMORPHISM, which this undefines.
 */
#include "buckets.h"
#include "common/lattice.h"

#include <string.h>

#define MSM P(msm)
#define MSM_WIDEST 16
#define MSM_MOST_BUCKET_BYTES ((size_t)64 << 20)
#define MSM_BLOCK (BUCKET_BATCH / 4) /* points that are made affine together */

#ifdef MSM_ENDOMORPHISM
enum { P(msm_dimension) = P(lattice_DIMENSION), P(msm_bits) = P(lattice_BITS) };
#else
enum { P(msm_dimension) = 1, P(msm_bits) = 8 * S(bytes) };
#endif

/* The head of the scratch space. The buckets' sums follow, and then their flags. */
typedef struct {
    int width, windows;
    AFFINE block[MSM_BLOCK];
    BUCKETS buckets;
} MSM;

/* Signed digits need one more bit. */
CTP_INLINE int P(msm_windows_vartime)(int width) {
    return P(msm_bits) / width + 1;
}

CTP_INLINE size_t P(msm_buckets)(int width) {
    return (size_t)P(msm_windows_vartime)(width) << (width - 1);
}

/* A window takes one addition for each term, and one more for each bucket. */
static int P(msm_width)(size_t count) {
    int best = 2;
    uint64_t least = UINT64_MAX;
    for (int width = 2; width <= MSM_WIDEST; width++) {
        const size_t buckets = P(msm_buckets)(width);
        const uint64_t additions =
            (uint64_t)count * (uint64_t)(P(msm_dimension) * P(msm_windows_vartime)(width)) +
            buckets;
        if (additions < least && buckets * sizeof(AFFINE) <= MSM_MOST_BUCKET_BYTES) {
            best = width;
            least = additions;
        }
    }
    return best;
}

/* `magnitude` is from 1 to 2^(width - 1). */
CTP_INLINE size_t P(msm_bucket)(const MSM *m, int window, uint32_t magnitude) {
    CTP_ASSERT(window < m->windows && magnitude - 1 < UINT32_C(1) << (m->width - 1));
    return ((size_t)window << (m->width - 1)) + magnitude - 1;
}

CTP_OUT_OF_LINE void P(msm_term)(MSM *m, const AFFINE *point, const uint32_t *scalar, int limbs,
                                 uint32_t negative) {
    AFFINE signs[2] = {*point, *point};
    F(neg)(&signs[negative ^ 1].y, &point->y);
    const uint32_t radix = UINT32_C(1) << m->width;
    uint32_t carry = 0;
    uint32_t targets[P(msm_bits) / 2 + 1]; /* twice the bucket, plus the sign */
    int count = 0;
    for (int window = 0; window < m->windows; window++) {
        const uint32_t digit = limb_bits(scalar, limbs, window * m->width, m->width) + carry;
        carry = digit > radix / 2;
        const uint32_t magnitude = digit + carry * (radix - 2 * digit);
        if (magnitude != 0) {
            const size_t bucket = P(msm_bucket)(m, window, magnitude);
            P(prefetch)(&m->buckets, bucket);
            targets[count++] = 2 * (uint32_t)bucket + carry;
        }
    }
    CTP_ASSERT(carry == 0);
    for (int i = 0; i < count; i++) {
        P(deposit)(&m->buckets, targets[i] >> 1, &signs[targets[i] & 1]);
    }
}

CTP_INLINE void P(msm_point)(MSM *m, const AFFINE *point, const uint8_t *scalar) {
#ifdef MSM_ENDOMORPHISM
    mini_scalar parts[P(msm_dimension)];
    lattice_split(parts, &P(lattice), scalar, S(bytes));
    for (int j = 0; j < P(msm_dimension); j++) {
        AFFINE image = *point;
        P(endomorphism)(&image, j);
        P(msm_term)(m, &image, parts[j].magnitude, MINI_SCALAR_LIMBS, parts[j].negative);
    }
#else
    enum { LIMBS = (S(bytes) + 3) / 4 };
    uint32_t limbs[LIMBS] = {0};
    read_limbs(limbs, scalar, S(bytes));
    P(msm_term)(m, point, limbs, LIMBS, 0);
#endif
}

/* Takes at most MSM_BLOCK points. Those that are not yet affine share an inversion. */
CTP_OUT_OF_LINE void P(msm_block)(MSM *m, const uint8_t *points, const uint8_t *scalars,
                                  size_t count) {
    enum { AT_INFINITY, UNSCALED, SCALED };
    uint8_t kinds[MSM_BLOCK];
    uint8_t one[F(bytes)];
    F(to_bytes)(one, &F(one));
    FIELD *z = m->buckets.denominators;
    size_t inverses = 0;
    for (size_t i = 0; i < count; i++, points += (size_t)3 * F(bytes)) {
        const uint8_t *third = points + (size_t)2 * F(bytes);
        uint8_t finite = 0;
        uint8_t scaled = 0;
        for (size_t j = 0; j < F(bytes); j++) {
            finite |= third[j];
            scaled |= third[j] ^ one[j];
        }
        kinds[i] = !finite ? AT_INFINITY : scaled ? SCALED : UNSCALED;
        F(from_bytes)(&m->block[i].x, points);
        F(from_bytes)(&m->block[i].y, points + F(bytes));
        if (kinds[i] == SCALED) {
            F(from_bytes)(&z[inverses++], third);
        }
    }
    if (inverses > 0) {
        P(invert_denominators)(&m->buckets, inverses);
    }
    for (size_t i = 0; i < count; i++) {
        if (kinds[i] == SCALED) {
            F(mul)(&m->block[i].x, &m->block[i].x, z);
            F(mul)(&m->block[i].y, &m->block[i].y, z++);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (kinds[i] != AT_INFINITY) {
            P(msm_point)(m, &m->block[i], scalars + i * S(bytes));
        }
    }
}

/* Bucket 2^t + i goes into buckets 2^t and i, from the top down, until only powers of two are
 * left. That is as many additions as the usual running sums take, but these can be batched. */
CTP_OUT_OF_LINE void P(msm_fold)(MSM *m) {
    BUCKETS *b = &m->buckets;
    P(flush)(b);
    for (uint32_t power = UINT32_C(1) << (m->width - 2); power > 1; power >>= 1) {
        for (int window = 0; window < m->windows; window++) {
            for (uint32_t i = 1; i < power; i++) {
                const size_t from = P(msm_bucket)(m, window, power + i);
                if (b->occupied[from]) {
                    P(deposit)(b, P(msm_bucket)(m, window, power), &b->sums[from]);
                    P(deposit)(b, P(msm_bucket)(m, window, i), &b->sums[from]);
                }
            }
        }
        P(flush)(b);
    }
}

/* After folding, there is one bucket for each bit of the scalars. */
CTP_OUT_OF_LINE void P(msm_total)(JACOBIAN *total, const MSM *m) {
    *total = (JACOBIAN){F(one), F(one), F(zero)};
    for (int window = m->windows - 1; window >= 0; window--) {
        for (int bit = m->width - 1; bit >= 0; bit--) {
            const size_t bucket = P(msm_bucket)(m, window, UINT32_C(1) << bit);
            P(double)(total, total);
            if (m->buckets.occupied[bucket]) {
                P(add_vartime)(total, total, &m->buckets.sums[bucket]);
            }
        }
    }
}

/* A part is a slice of the input: this long, but for the last ones. */
CTP_INLINE size_t P(msm_share_vartime)(size_t count, size_t parts) {
    return parts > 1 && count > 0 ? (count - 1) / parts + 1 : count;
}

CTP_OUT_OF_LINE size_t P(method_msm_scratch_bytes)(size_t count, size_t parts) {
    const int width = P(msm_width)(P(msm_share_vartime)(count, parts));
    return sizeof(MSM) + P(msm_buckets)(width) * (sizeof(AFFINE) + 1);
}

CTP_OUT_OF_LINE void P(method_msm_vartime)(uint8_t *out, const uint8_t *points,
                                           const uint8_t *scalars, size_t count, size_t part,
                                           size_t parts, void *scratch) {
    const size_t share = P(msm_share_vartime)(count, parts);
    MSM *m = scratch;
    m->width = P(msm_width)(share);
    m->windows = P(msm_windows_vartime)(m->width);
    m->buckets.sums = (void *)(m + 1);
    m->buckets.occupied = (void *)(m->buckets.sums + P(msm_buckets)(m->width));
    m->buckets.waiting = 0;
    memset(m->buckets.occupied, 0, P(msm_buckets)(m->width));

    const size_t end = (part + 1) * share < count ? (part + 1) * share : count;
    for (size_t i = part * share; i < end; i += MSM_BLOCK) {
        P(msm_block)(m, points + i * 3 * F(bytes), scalars + i * S(bytes),
                     end - i < MSM_BLOCK ? end - i : MSM_BLOCK);
    }
    P(msm_fold)(m);

    JACOBIAN total;
    PROJECTIVE result;
    P(msm_total)(&total, m);
    P(to_projective)(&result, &total);
    P(store)(out, &result);
}

#undef MSM_ENDOMORPHISM
