/* The buckets of Pippenger's method, with batch-affine addition: a whole batch of additions shares
 * one inversion, and each then costs 5M + 1S. Variable time. A template on GROUP and FIELD, after
 * points.h.
 *
 * A point that finds its bucket occupied takes the occupant out, and the two wait in the batch.
 * Their sum then arrives like any other point. So no addition waits for another, and a thousand
 * points cost the same in one bucket as in many.
 */
#include "common/template.h"

#include <ctperf/built.h>

#define BUCKET_BATCH (CTP_SMALL ? 16 : 1024)
#define BUCKETS P(buckets)
#define PAIR P(pair)

typedef struct {
    AFFINE p, q;
    size_t bucket;
} PAIR;

typedef struct {
    AFFINE *sums;
    uint8_t *occupied;
    size_t waiting;
    PAIR pairs[BUCKET_BATCH];
    FIELD denominators[BUCKET_BATCH], products[BUCKET_BATCH];
} BUCKETS;

/* Inverts the first `count` denominators, by Montgomery's trick. If one is zero, it returns 0 and
 * changes none. */
CTP_OUT_OF_LINE int P(invert_denominators)(BUCKETS *b, size_t count) {
    b->products[0] = b->denominators[0];
    for (size_t i = 1; i < count; i++) {
        F(mul)(&b->products[i], &b->products[i - 1], &b->denominators[i]);
    }
    if (F(is_zero)(&b->products[count - 1])) {
        return 0;
    }
    FIELD inverses[2]; /* of products[i], and in turn of products[i - 1] */
    F(inv_vartime)(&inverses[(count - 1) & 1], &b->products[count - 1]);
    for (size_t i = count - 1; i > 0; i--) {
        F(mul)(&inverses[~i & 1], &inverses[i & 1], &b->denominators[i]);
        F(mul)(&b->denominators[i], &inverses[i & 1], &b->products[i - 1]);
    }
    b->denominators[0] = inverses[0];
    return 1;
}

/* The buckets of a long sum outgrow the cache, so it pays to ask for several before using any. */
CTP_INLINE void P(prefetch)(const BUCKETS *b, size_t bucket) {
    const char *sum = (const char *)&b->sums[bucket];
    for (size_t at = 0; at < sizeof(AFFINE); at += 64) {
        __builtin_prefetch(sum + at);
    }
    __builtin_prefetch(sum + sizeof(AFFINE) - 1);
}

/* Puts a point in an empty bucket, or else queues its sum with the occupant. The batch must have
 * room. */
CTP_INLINE void P(enqueue)(BUCKETS *b, size_t bucket, const AFFINE *point) {
    if (b->occupied[bucket]) {
        CTP_ASSERT(b->waiting < BUCKET_BATCH);
        PAIR *pair = &b->pairs[b->waiting++];
        pair->q = *point;
        pair->p = b->sums[bucket];
        pair->bucket = bucket;
    } else {
        b->sums[bucket] = *point;
    }
    b->occupied[bucket] ^= 1;
}

/* Handles the pairs whose points have the same x. A doubling gets the tangent's slope, and a pair
 * that sums to infinity leaves the batch. */
CTP_OUT_OF_LINE void P(handle_equal_x)(BUCKETS *b) {
    size_t kept = 0;
    for (size_t i = 0; i < b->waiting; i++) {
        PAIR pair = b->pairs[i];
        FIELD run = b->denominators[i];
        if (F(is_zero)(&run) && F(is_zero)(&pair.q.y)) {
            FIELD third;
            F(sqr)(&third, &pair.p.x);
            if (P(a) != 0) {
                F(sub)(&third, &third, &F(one));
            }
            F(add)(&pair.q.y, &third, &third);
            F(add)(&pair.q.y, &pair.q.y, &third);
            F(add)(&run, &pair.p.y, &pair.p.y);
        }
        if (!F(is_zero)(&run)) {
            b->pairs[kept] = pair;
            b->denominators[kept++] = run;
        }
    }
    b->waiting = kept;
}

/* Adds every waiting pair. Some of the sums may then wait again. Each step runs over the whole
 * batch, so that neighbouring products are independent. */
CTP_OUT_OF_LINE void P(add_pairs)(BUCKETS *b) {
    for (size_t i = 0; i < b->waiting; i++) {
        PAIR *pair = &b->pairs[i];
        F(sub)(&b->denominators[i], &pair->q.x, &pair->p.x);
        F(sub)(&pair->q.y, &pair->q.y, &pair->p.y); /* from here on, the slope's numerator */
    }
    while (b->waiting > 0 && !P(invert_denominators)(b, b->waiting)) {
        P(handle_equal_x)(b);
    }
    const size_t count = b->waiting;
    FIELD *slopes = b->denominators;
    FIELD *runs = b->products;
    for (size_t i = 0; i < count; i++) {
        F(mul)(&slopes[i], &b->denominators[i], &b->pairs[i].q.y);
    }
    for (size_t i = 0; i < count; i++) {
        PAIR *pair = &b->pairs[i];
        F(sqr)(&runs[i], &slopes[i]);
        F(add)(&pair->q.x, &pair->q.x, &pair->p.x);
        F(sub)(&pair->q.x, &runs[i], &pair->q.x);
        F(sub)(&runs[i], &pair->p.x, &pair->q.x);
    }
    for (size_t i = 0; i < count; i++) {
        PAIR *pair = &b->pairs[i];
        F(mul)(&pair->q.y, &slopes[i], &runs[i]);
        F(sub)(&pair->q.y, &pair->q.y, &pair->p.y);
    }
    b->waiting = 0;
    for (size_t i = 0; i < count; i++) {
        P(enqueue)(b, b->pairs[i].bucket, &b->pairs[i].q);
    }
}

CTP_INLINE void P(deposit)(BUCKETS *b, size_t bucket, const AFFINE *point) {
    P(enqueue)(b, bucket, point);
    while (b->waiting == BUCKET_BATCH) {
        P(add_pairs)(b);
    }
}

/* Afterwards each bucket holds its whole sum, or is empty if that is infinity. */
CTP_INLINE void P(flush)(BUCKETS *b) {
    while (b->waiting > 0) {
        P(add_pairs)(b);
    }
}
