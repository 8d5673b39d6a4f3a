/* The counts of pieces or words already seen. A part that fills up is emptied, so memory stays under CACHE_BYTES.
 * A cache serves one thread at a time. */
#ifndef PEEKSUM_CACHE_H
#define PEEKSUM_CACHE_H

#include "peek2.h"
#include "table.h"

#define CACHE_BYTES (21 << 20)
#define LONGEST_CACHED 1024
#define NO_MEMORY (-1)
#define DEFERRED (-2)

/* Fourteen bytes of text, its size and its count: a hit touches one cache line and follows no pointer. */
typedef struct {
    uint64_t low, high;
} Entry;

typedef struct {
    Entry *entries;
    size_t capacity, used;
    Table longer;
} Cache;

/* Counts a stretch that is not in the cache. May return NO_MEMORY, or DEFERRED to leave it out of the sum. */
typedef int64_t (*Miss)(void *context, const uint8_t *text, size_t size);

Cache *cache_new(bool full_size);
void cache_free(Cache *cache);
size_t cache_bytes(const Cache *cache);

/* Best effort: what cannot be kept is counted again next time. */
void cache_put(Cache *cache, const uint8_t *text, size_t size, int64_t count);

/* The sum of the batch's counts, or NO_MEMORY. The text may be read up to `end`. */
int64_t cache_sum(Cache *cache, const Batch *batch, const uint8_t *end, Miss miss, void *context);

#endif
