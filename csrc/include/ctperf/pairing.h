/* The optimal ate pairing, and its group GT, whose elements are those of the tower's top field.
 *
 * Requires: points lie in G1 and G2, and elements in GT, unless said otherwise.
 * Secret:   every point, element, scalar and returned bit.
 * Overlap:  an output may be an input.
 */
#ifndef CTPERF_PAIRING_H
#define CTPERF_PAIRING_H

#include <ctperf/field.h>

typedef struct ctp_pairing ctp_pairing;

/* The fields from Fp, at level 0, upward. NULL above the top. */
const ctp_field *ctp_pairing_tower(const ctp_pairing *pairing, size_t level);

/* The product of the pairings of `count` pairs, whose points lie end to end in g1 and g2. */
void ctp_pairing_product(const ctp_pairing *pairing, uint8_t *out, const uint8_t *g1,
                         const uint8_t *g2, size_t count);

/* The same in two steps. The result of the Miller loop is a nonzero element of the top field, and
 * need not be in GT. */
void ctp_pairing_miller_loop(const ctp_pairing *pairing, uint8_t *out, const uint8_t *g1,
                             const uint8_t *g2, size_t count);
void ctp_pairing_final_exponentiation(const ctp_pairing *pairing, uint8_t *out, const uint8_t *a);

/* Takes any element of the top field. */
int ctp_pairing_in_gt(const ctp_pairing *pairing, const uint8_t *a);

void ctp_pairing_gt_inv(const ctp_pairing *pairing, uint8_t *out, const uint8_t *a);
void ctp_pairing_gt_pow(const ctp_pairing *pairing, uint8_t *out, const uint8_t *a,
                        const uint8_t *scalar);

#endif
