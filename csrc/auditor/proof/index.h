/* A hash table that numbers its keys from 1, in the order first seen.
 *
 * A bucket counts only if its entry points back at it, so setting the count to 0 empties the table
 * (Briggs and Torczon, "An efficient representation for sparse sets", 1993).
 */
#ifndef CTPERF_PROOF_INDEX_H
#define CTPERF_PROOF_INDEX_H

#include "../tracer/scramble.h"
#include "state.h"

/* Returns the key's number, or 0 if it is new and cannot be, or is not to be, added. */
static inline uint32_t index_look_up(uint32_t *buckets, index_entry *entries, uint64_t capacity,
                                     uint64_t *count, uint64_t key, uint64_t more, bool adds) {
    for (uint64_t hash = scramble(key + scramble(more));; hash++) {
        const uint64_t bucket = hash % (2 * capacity);
        const uint32_t number = buckets[bucket];
        if (!number || number > *count || entries[number].bucket != bucket) {
            if (!adds || *count + 1 == capacity) {
                return 0;
            }
            entries[++*count] = (index_entry){key, more, bucket};
            return buckets[bucket] = (uint32_t)*count;
        }
        if (entries[number].key == key && entries[number].more == more) {
            return number;
        }
    }
}

#define LOOK_UP(p, table, key, more, adds)                                                         \
    index_look_up((p)->table##_index.buckets, (p)->table##_index.entries,                          \
                  sizeof(p)->table##_index.entries / sizeof(index_entry), &(p)->now.table##_count, \
                  key, more, adds)

#endif
