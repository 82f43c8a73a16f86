/* Variable-base scalar multiplication in G1 or G2 in constant time, with the GLV or GLS split of
 * common/lattice.h. A template on GROUP, FIELD and SCALAR.
 *
 * The scalar splits into two or four odd mini-scalars, which share their doublings. Their digits
 * are odd too, and of either sign, so one table of odd multiples serves them all.
 */
#include "common/lattice.h"
#include "common/lookup.h"

enum {
    P(rows) = 1 << (P(window) - 1),
    P(digits) = (P(lattice_ODD_BITS) + P(window) - 1) / P(window),
};

_Static_assert(P(rows) <= MOST_ODD_MULTIPLES, "the window is too wide");

CTP_OUT_OF_LINE void P(split)(mini_scalar parts[P(dimension)], const uint8_t *scalar) {
    lattice_split_odd(parts, &P(lattice), scalar, S(bytes));
}

/* The odd multiples of p, on one Jacobian z that the endomorphism leaves as it is. They are thus
 * affine points of an isomorphic curve, and so are their images, without an inversion. */
CTP_OUT_OF_LINE void P(window_table)(AFFINE table[P(rows)], FIELD *z, const JACOBIAN *p) {
    FIELD ratios[P(rows) - 1];
    FIELD factor = F(one);
    P(co_z_multiples)(table, ratios, P(rows), z, p);
#if P(lattice_DIMENSION) == 4
    F(conj)(&factor, z);
    F(mul)(z, z, &factor);
#endif
    P(share_z)(table, ratios, P(rows), &factor);
}

/* out = k p, for a p of the subgroup and a big-endian k.
 *
 * An addition is exceptional only if a vector of partial sums lies in the lattice. Before the last
 * P(exceptional_windows) windows, every such vector is too short for that (codegen/lattices.py);
 * from there on the additions are complete. If p is infinity, the table's z is 0, and so is out's.
 *
 * Odd powers of the endomorphism cost more on a term than on the sum. So while their terms are
 * added, the sum is turned back by one power instead. It turns once in each window, to and fro.
 */
CTP_OUT_OF_LINE void P(mul_split)(JACOBIAN *out, const JACOBIAN *p, const uint8_t *k) {
    enum { HALF = P(dimension) / 2 };
    mini_scalar parts[P(dimension)];
    AFFINE table[P(rows)];
    FIELD z;
    P(split)(parts, k);
    P(window_table)(table, &z, p);
    for (int i = P(digits) - 1; i >= 0; i--) {
        for (int step = 0; step < P(dimension); step++) {
            const int turned = (i & 1) ^ (step < HALF);
            const int power = 2 * (step % HALF);
            const odd_digit digit = lattice_digit(&parts[power + turned], P(window), i, P(digits));
            AFFINE term;
            lookup(&term, table, sizeof term, P(rows), digit.row);
            F(neg_if)(&term.y, digit.negative);
            P(endomorphism)(&term, power);
            if (step == HALF) {
                P(apply_endomorphism)(out, turned);
            }
            if (i == P(digits) - 1 && step == 0) {
                P(from_affine)(out, &term);
            } else if (i >= P(exceptional_windows)) {
                P(add_distinct)(out, out, &term);
                CTP_ASSERT(F(is_zero)(&z) || !F(is_zero)(&out->z));
            } else {
                P(add_mixed)(out, out, &term);
            }
        }
        for (int j = 0; i > 0 && j < P(window); j++) {
            P(double)(out, out);
        }
    }
    F(mul)(&out->z, &out->z, &z);
}

/* The same in projective coordinates, where every addition is complete. */
CTP_OUT_OF_LINE void P(mul_split_projective)(PROJECTIVE *out, const PROJECTIVE *p,
                                             const uint8_t *k) {
    mini_scalar parts[P(dimension)];
    AFFINE xy[P(rows)];
    FIELD z[P(rows)];
    PROJECTIVE term = *p;
    P(split)(parts, k);
    P(double_projective)(out, p);
    for (int i = 0; i < P(rows); i++) {
        if (i > 0) {
            P(add_complete)(&term, &term, out);
        }
        xy[i] = (AFFINE){term.x, term.y};
        z[i] = term.z;
    }
    P(identity)(out);
    for (int i = P(digits) - 1; i >= 0; i--) {
        for (int j = 0; j < P(dimension); j++) {
            const odd_digit digit = lattice_digit(&parts[j], P(window), i, P(digits));
            lookup(&term, xy, sizeof *xy, P(rows), digit.row);
            lookup(&term.z, z, sizeof *z, P(rows), digit.row);
            F(neg_if)(&term.y, digit.negative);
            P(endomorphism_xy)(&term.x, &term.y, j);
            P(endomorphism_z)(&term.z, j);
            P(add_complete)(out, out, &term);
        }
        for (int j = 0; i > 0 && j < P(window); j++) {
            P(double_projective)(out, out);
        }
    }
}

/* out = a big-endian integer times any point of the curve. Only the length is public. */
CTP_OUT_OF_LINE void P(mul_plain)(JACOBIAN *out, const JACOBIAN *p, const uint8_t *integer,
                                  size_t length) {
    enum { WIDTH = CTP_SMALL ? 2 : 4, ROWS = 1 << WIDTH };
    JACOBIAN table[ROWS];
    table[0] = (JACOBIAN){F(one), F(one), F(zero)};
    for (int row = 1; row < ROWS; row++) {
        P(add)(&table[row], &table[row - 1], p);
    }
    *out = table[0];
    for (size_t i = 0; i < length; i++) {
        for (int shift = 8 - WIDTH; shift >= 0; shift -= WIDTH) {
            const word digit = (word)(integer[i] >> shift) & (ROWS - 1);
            JACOBIAN term = table[0];
            for (word row = 1; row < ROWS; row++) {
                P(select_jacobian)(&term, &term, &table[row], is_zero(row ^ digit));
            }
            for (int j = 0; j < WIDTH; j++) {
                P(double)(out, out);
            }
            P(add)(out, out, &term);
        }
    }
}
