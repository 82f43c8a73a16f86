/* map_to_curve and hash_to_curve of RFC 9380, except for clearing the cofactor. sswu.h and svdw.h
 * include this last. Results are homogeneous projective, with (0 : 1 : 0) for infinity. All is
 * constant time. */

/* out = a1 b2 + b1 a2, given a1 a2 and b1 b2. */
static void MAP(map_cross)(ELEMENT *out, const ELEMENT *a1, const ELEMENT *b1, const ELEMENT *a2,
                           const ELEMENT *b2, const ELEMENT *aa, const ELEMENT *bb) {
    ELEMENT sum;
    K(add)(&sum, a1, b1);
    K(add)(out, a2, b2);
    K(mul)(out, out, &sum);
    K(sub)(out, out, aa);
    K(sub)(out, out, bb);
}

/* p += q, by Renes, Costello and Batina's law for any A: an isogenous curve's is not small.
 * It fails only if p - q has order 2, and finding such a message takes a preimage of the hash. */
static void MAP(map_add)(MAPPED *p, const MAPPED *q) {
    ELEMENT xx, yy, zz, xy, xz, yz, plus, minus, slope, t, w;
    K(mul)(&xx, &p->x, &q->x);
    K(mul)(&yy, &p->y, &q->y);
    K(mul)(&zz, &p->z, &q->z);
    MAP(map_cross)(&xy, &p->x, &p->y, &q->x, &q->y, &xx, &yy);
    MAP(map_cross)(&xz, &p->x, &p->z, &q->x, &q->z, &xx, &zz);
    MAP(map_cross)(&yz, &p->y, &p->z, &q->y, &q->z, &yy, &zz);

    K(mul)(&t, &xz, &MAP(map_a)); /* plus, minus = yy +- (A xz + 3B zz) */
    K(mul)(&w, &zz, &MAP(map_3b));
    K(add)(&t, &t, &w);
    K(add)(&plus, &yy, &t);
    K(sub)(&minus, &yy, &t);
    K(mul)(&t, &zz, &MAP(map_a)); /* slope = 3 xx + A zz */
    K(add)(&slope, &xx, &xx);
    K(add)(&slope, &slope, &xx);
    K(add)(&slope, &slope, &t);
    K(sub)(&w, &xx, &t); /* w = A (xx - A zz) + 3B xz */
    K(mul)(&w, &w, &MAP(map_a));
    K(mul)(&t, &xz, &MAP(map_3b));
    K(add)(&w, &w, &t);

    K(mul)(&p->x, &xy, &minus);
    K(mul)(&t, &yz, &w);
    K(sub)(&p->x, &p->x, &t);
    K(mul)(&p->y, &plus, &minus);
    K(mul)(&t, &slope, &w);
    K(add)(&p->y, &p->y, &t);
    K(mul)(&p->z, &yz, &plus);
    K(mul)(&t, &xy, &slope);
    K(add)(&p->z, &p->z, &t);
}

#if MAP(isogeny_degree) > 1

#define DEGREE_OF(polynomial) ((int)(sizeof(polynomial) / sizeof *(polynomial)) - 1)

/* out = z^degree f(x/z), given z^1 to z^degree. The constant term of f comes first. */
static void MAP(map_evaluate)(ELEMENT *out, const ELEMENT *f, int degree, const ELEMENT *x,
                              const ELEMENT *z_powers) {
    *out = f[degree];
    for (int i = 0; i < degree; i++) {
        ELEMENT term;
        K(mul)(&term, &f[degree - 1 - i], &z_powers[i]);
        K(mul)(out, out, x);
        K(add)(out, out, &term);
    }
}

/* The denominators are k^2 and k^3, for the kernel's polynomial k; in degree 2, k and k^2. */
static void MAP(map_isogeny)(MAPPED *p) {
    ELEMENT z_powers[DEGREE_OF(MAP(isogeny_y))], x, y, k;
    z_powers[0] = p->z;
    for (int i = 1; i < DEGREE_OF(MAP(isogeny_y)); i++) {
        K(mul)(&z_powers[i], &z_powers[i - 1], &p->z);
    }
    MAP(map_evaluate)(&x, MAP(isogeny_x), DEGREE_OF(MAP(isogeny_x)), &p->x, z_powers);
    MAP(map_evaluate)(&y, MAP(isogeny_y), DEGREE_OF(MAP(isogeny_y)), &p->x, z_powers);
    MAP(map_evaluate)(&k, MAP(isogeny_kernel), DEGREE_OF(MAP(isogeny_kernel)), &p->x, z_powers);
    K(mul)(&p->x, &x, &k);
    K(mul)(&p->y, &p->y, &y);
    for (int i = 0; i < 2 + (MAP(isogeny_degree) & 1); i++) {
        K(mul)(&p->z, &p->z, &k);
    }
    K(select)(&p->y, &p->y, &K(one), K(is_zero)(&p->z));
}

#undef DEGREE_OF
#endif

/* An isogeny respects sums, so it is applied once, after the addition. */
static void MAP(map_sum)(ELEMENT *x, ELEMENT *y, ELEMENT *z, const ELEMENT *u, int count) {
    MAPPED sum, second;
    MAP(map_point)(&sum, &u[0]);
    if (count == 2) {
        MAP(map_point)(&second, &u[1]);
        MAP(map_add)(&sum, &second);
    }
#if MAP(isogeny_degree) > 1
    MAP(map_isogeny)(&sum);
#endif
    *x = sum.x;
    *y = sum.y;
    *z = sum.z;
}

static void MAP(map_to_curve)(ELEMENT *x, ELEMENT *y, ELEMENT *z, const ELEMENT *u) {
    MAP(map_sum)(x, y, z, u, 1);
}

/* `count` is 2 for a suite that ends in _RO_, and 1 for one that ends in _NU_. */
static void MAP(hash_to_curve)(ELEMENT *x, ELEMENT *y, ELEMENT *z, int count, const ctp_hash *hash,
                               const uint8_t *message, size_t length, const uint8_t *tag,
                               size_t tag_length) {
    ELEMENT u[2];
    MAP(hash_to_field)(u, count, hash, message, length, tag, tag_length);
    MAP(map_sum)(x, y, z, u, count);
}

#undef K
#undef KP
#undef MAPPED
#undef DEGREE
#undef ELEMENT
#undef MAP
#undef MAP_PRIME
#undef MAP_EXTENSION
