/* Multi-scalar multiplication (MSM) of public points on a twisted Edwards curve, by Pippenger's
 * bucket method with signed (Booth) digits.
 *
 * <ctperf/group.h> has the contracts. A part takes every `parts`-th point, a batch at a time, which
 * bounds the scratch space.
 */
#ifndef EDWARDS_MSM_H
#define EDWARDS_MSM_H

#include "multiply.h"

enum { BATCH_POINTS = 1 << 16, FEWEST_FOR_BUCKETS = 4 };

typedef struct {
    addend base;
    mini_scalar scalar;
} term;

/* A window costs an addition for each term, and two for each of its 2^(width - 1) buckets. */
static int bucket_width(size_t terms) {
    int width = 3;
    while ((size_t)width << width < terms) {
        width++;
    }
    return width;
}

/* Booth's digit, in [-2^(width - 1), 2^(width - 1)]: the bit below the window is its carry. */
CTP_INLINE int booth_digit(const mini_scalar *m, int position, int width) {
    const uint32_t window = limb_bits(m->magnitude, MINI_SCALAR_LIMBS, position, width);
    const uint32_t carry =
        position ? limb_bits(m->magnitude, MINI_SCALAR_LIMBS, position - 1, 1) : 0;
    return (int)(window + carry) - (int)(window >> (width - 1) << width);
}

/* sum += each term's base times its digit in one window. */
static void add_window_vartime(point *sum, const term *terms, size_t count, point *buckets,
                               int position, int width) {
    const int bucket_count = 1 << (width - 1);
    point running;
    point_pack(&running, EDWARDS_IDENTITY);
    for (int i = 0; i < bucket_count; i++) {
        buckets[i] = running;
    }
    for (size_t i = 0; i < count; i++) {
        const int digit = booth_digit(&terms[i].scalar, position, width);
        if (digit != 0) {
            point *bucket = &buckets[(digit < 0 ? -digit : digit) - 1];
            point_add(bucket, bucket, &terms[i].base, (word)(digit < 0) ^ terms[i].scalar.negative);
        }
    }
    for (int i = bucket_count - 1; i >= 0; i--) {
        point_sum(&running, &running, &buckets[i]);
        point_sum(sum, sum, &running);
    }
}

static void add_batch_vartime(point *total, const term *terms, size_t count, point *buckets) {
    const int width = bucket_width(count);
    int position = 0;
    while (position + width <= SPLIT_BITS) { /* until the top window has a zero sign bit */
        position += width;
    }
    point sum;
    point_pack(&sum, EDWARDS_IDENTITY);
    for (; position >= 0; position -= width) {
        for (int bit = 0; bit < width; bit++) {
            point_double(&sum, &sum);
        }
        add_window_vartime(&sum, terms, count, buckets, position, width);
    }
    point_sum(total, total, &sum);
}

static void split_terms(term out[SPLIT_DIMENSION], const uint8_t *a, const uint8_t *scalar) {
    point bases[SPLIT_DIMENSION];
    mini_scalar parts[SPLIT_DIMENSION];
    load_bases(bases, a);
    lattice_split(parts, &SPLIT, scalar, fr_bytes);
    for (int j = 0; j < SPLIT_DIMENSION; j++) {
        point_to_addend(&out[j].base, &bases[j]);
        out[j].scalar = parts[j];
    }
}

static size_t batch_terms(size_t count) {
    return SPLIT_DIMENSION * (count < BATCH_POINTS ? count : BATCH_POINTS);
}

/* The terms, and then the buckets. Another implementation may use the space, so their padding is
 * counted. */
static size_t method_msm_scratch_bytes(size_t count, size_t parts) {
    (void)parts;
    const size_t terms = batch_terms(count);
    return terms * ((sizeof(term) + 7) & ~(size_t)7) + (sizeof(point) << (bucket_width(terms) - 1));
}

static void method_msm_vartime(uint8_t *out, const uint8_t *points, const uint8_t *scalars,
                               size_t count, size_t part, size_t parts, void *scratch) {
    const size_t room = batch_terms(count);
    term *terms = scratch;
    point *buckets = (void *)(terms + room);
    point total;
    point_pack(&total, EDWARDS_IDENTITY);
    size_t filled = 0;
    for (size_t i = part; i < count; i += parts) {
        if (count < FEWEST_FOR_BUCKETS) {
            point product;
            point_mul_vartime(&product, points + i * POINT_BYTES, scalars + i * fr_bytes);
            point_sum(&total, &total, &product);
            continue;
        }
        split_terms(&terms[filled], points + i * POINT_BYTES, scalars + i * fr_bytes);
        filled += SPLIT_DIMENSION;
        if (filled == room || count - i <= parts) {
            add_batch_vartime(&total, terms, filled, buckets);
            filled = 0;
        }
    }
    point_store(out, &total);
}

#endif
