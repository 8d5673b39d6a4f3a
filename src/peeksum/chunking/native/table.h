/* A flat hash table from byte strings to 32-bit values. A zeroed Table is empty. */
#ifndef PEEKSUM_TABLE_H
#define PEEKSUM_TABLE_H

#include "bytes.h"

#define ABSENT UINT32_MAX
#define INLINE_KEY 8

typedef struct {
    uint64_t head; /* a key that fits, or else its hash */
    uint32_t tail; /* 0 if the slot is empty, the size of a key that fits, or else the key's offset in `keys` */
    uint32_t value;
} Slot;

typedef struct {
    Slot *slots;
    uint8_t *filter; /* eight bits for each slot: small enough to stay in cache, and most absent keys stop here */
    size_t capacity, used;
    uint8_t *keys;
    size_t keys_capacity, keys_used;
} Table;

/* Random for each process, so that no document can be written to collide. */
extern uint64_t hash_seed;

static inline uint64_t hash_words(uint64_t low, uint64_t high) {
#if defined(__SIZEOF_INT128__) && !defined(PEEKSUM_PORTABLE)
    __uint128_t product = (__uint128_t)(low ^ hash_seed) * (high ^ 0x9E3779B97F4A7C15u);
    uint64_t mixed = (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    uint64_t mixed = (low ^ hash_seed) * 0x9E3779B97F4A7C15u;
    mixed ^= (mixed >> 32) + high;
    mixed ^= mixed >> 29;
#endif
    return mixed * 0xD6E8FEB86659FD93u >> 32;
}

static inline size_t filter_bit(const Table *table, uint64_t hash) { return hash & (8 * table->capacity - 1); }

/* Zeroed memory for slots that are read at random, or NULL. It is released by free(). */
void *allocate_slots(size_t bytes);

uint32_t table_get(const Table *table, const uint8_t *key, size_t size);

/* table_get for inner loops: the table is not empty, and 16 bytes can be read at `key`. */
static inline uint32_t table_get_padded(const Table *table, const uint8_t *key, size_t size) {
    if (size > INLINE_KEY) return table_get(table, key, size);
    uint64_t head, unused;
    load_prefix(key, size, &head, &unused);
    uint64_t hash = hash_words(head, size);
    size_t bit = filter_bit(table, hash);
    if (!(table->filter[bit / 8] >> bit % 8 & 1)) return ABSENT;
    for (size_t index = bit / 8;; index = (index + 1) & (table->capacity - 1)) {
        const Slot *slot = table->slots + index;
        if (slot->head == head && slot->tail == size) return slot->value;
        if (!slot->tail) return ABSENT;
    }
}

/* These two return false when memory runs out. A key is never empty. */
bool table_reserve(Table *table, size_t entries);
bool table_put(Table *table, const uint8_t *key, size_t size, uint32_t value);

size_t table_bytes(const Table *table);
void table_clear(Table *table);

#endif
