#include "cache.h"

#include <stdlib.h>

#define SHORT 14
#define COUNT_SHIFT 56
#define KEY_BITS (((uint64_t)1 << COUNT_SHIFT) - 1)

/* The fuzzer sets a divisor, to reach the limits with small inputs. */
#ifndef CACHE_DIVISOR
#define CACHE_DIVISOR 1
#endif
#define FIRST_CAPACITY ((1 << 13) / CACHE_DIVISOR)
#define LAST_CAPACITY ((1 << 19) / CACHE_DIVISOR)
#define MOST_LONGER (200000 / CACHE_DIVISOR)
#define MOST_LONGER_BYTES ((8 << 20) / CACHE_DIVISOR)

Cache *cache_new(bool full_size) {
    Cache *cache = calloc(1, sizeof(Cache));
    if (!cache) return NULL;
    cache->capacity = full_size ? LAST_CAPACITY : FIRST_CAPACITY;
    cache->entries = allocate_slots(cache->capacity * sizeof(Entry));
    if (cache->entries) return cache;
    free(cache);
    return NULL;
}

void cache_free(Cache *cache) {
    if (!cache) return;
    table_clear(&cache->longer);
    free(cache->entries);
    free(cache);
}

size_t cache_bytes(const Cache *cache) { return cache->capacity * sizeof(Entry) + table_bytes(&cache->longer); }

static inline Entry padded_key(const uint8_t *text, size_t size) {
    Entry key;
    load_prefix(text, size, &key.low, &key.high);
    key.high |= (uint64_t)size << 48;
    return key;
}

static Entry copied_key(const uint8_t *text, size_t size) {
    uint8_t copy[16] = {0};
    memcpy(copy, text, size);
    return padded_key(copy, size);
}

static inline bool matches(const Entry *entry, Entry key) {
    return !((entry->low ^ key.low) | ((entry->high & KEY_BITS) ^ key.high));
}

static inline Entry *find(const Cache *cache, Entry key, uint64_t hash) {
    for (;; hash++) {
        Entry *entry = cache->entries + (hash & (cache->capacity - 1));
        if (matches(entry, key) || !entry->high) return entry;
    }
}

static void make_room(Cache *cache) {
    Cache grown = *cache;
    grown.capacity *= 4;
    grown.entries = grown.capacity <= LAST_CAPACITY ? allocate_slots(grown.capacity * sizeof(Entry)) : NULL;
    if (!grown.entries) {
        memset(cache->entries, 0, cache->capacity * sizeof(Entry));
        cache->used = 0;
        return;
    }
    for (size_t index = 0; index < cache->capacity; index++) {
        Entry entry = cache->entries[index], key = {entry.low, entry.high & KEY_BITS};
        if (entry.high) *find(&grown, key, hash_words(key.low, key.high)) = entry;
    }
    free(cache->entries);
    *cache = grown;
}

void cache_put(Cache *cache, const uint8_t *text, size_t size, int64_t count) {
    if (size <= SHORT && count <= UINT8_MAX) {
        if (cache->used >= cache->capacity / 2) make_room(cache);
        Entry key = copied_key(text, size), *entry = find(cache, key, hash_words(key.low, key.high));
        cache->used += !entry->high;
        *entry = (Entry){key.low, key.high | (uint64_t)count << COUNT_SHIFT};
    } else if (size > SHORT && size <= LONGEST_CACHED && count < ABSENT) {
        Table *longer = &cache->longer;
        if (longer->used >= MOST_LONGER || longer->keys_used + size + 4 > MOST_LONGER_BYTES) table_clear(longer);
        table_put(longer, text, size, (uint32_t)count);
    }
}

static inline int64_t count_one(Cache *cache, Entry key, const uint8_t *text, size_t size, Miss miss, void *context) {
    if (size <= SHORT) {
        const Entry *entry = find(cache, key, hash_words(key.low, key.high));
        if (entry->high) return (int64_t)(entry->high >> COUNT_SHIFT);
    } else if (size <= LONGEST_CACHED) {
        uint32_t known = table_get(&cache->longer, text, size);
        if (known != ABSENT) return known;
    }
    int64_t count = miss(context, text, size);
    if (count >= 0) cache_put(cache, text, size, count);
    return count == DEFERRED ? 0 : count;
}

/* Three passes, so that the first two have no branch to mispredict and their reads from memory overlap. */
int64_t cache_sum(Cache *cache, const Batch *batch, const uint8_t *end, Miss miss, void *context) {
    Entry keys[BATCH];
    const Entry *homes[BATCH];
    uint16_t others[BATCH];
    size_t padded = batch->count, other_count = 0;
    while (padded && end - batch->edges[padded - 1] < 16) padded--;

    for (size_t i = 0; i < padded; i++) {
        size_t size = (size_t)(batch->edges[i + 1] - batch->edges[i]);
        /* No entry has the size 15, so a longer stretch matches none. */
        keys[i] = padded_key(batch->edges[i], size <= SHORT ? size : 15);
        homes[i] = cache->entries + (hash_words(keys[i].low, keys[i].high) & (cache->capacity - 1));
        prefetch(homes[i]);
    }
    int64_t total = 0;
    for (size_t i = 0; i < padded; i++) {
        bool hit = matches(homes[i], keys[i]);
        total += (int64_t)(homes[i]->high >> COUNT_SHIFT) & -(int64_t)hit;
        others[other_count] = (uint16_t)i;
        other_count += !hit;
    }
    for (size_t i = padded; i < batch->count; i++) {
        size_t size = (size_t)(batch->edges[i + 1] - batch->edges[i]);
        keys[i] = copied_key(batch->edges[i], size <= SHORT ? size : 15);
        others[other_count++] = (uint16_t)i;
    }
    for (size_t i = 0; i < other_count; i++) {
        const uint8_t *text = batch->edges[others[i]];
        size_t size = (size_t)(batch->edges[others[i] + 1] - text);
        int64_t count = count_one(cache, keys[others[i]], text, size, miss, context);
        if (count == NO_MEMORY) return NO_MEMORY;
        total += count;
    }
    return total;
}
