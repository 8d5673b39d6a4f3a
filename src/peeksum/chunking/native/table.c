#define _DEFAULT_SOURCE
#include "table.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

uint64_t hash_seed = 0x243F6A8885A308D3u;

/* Offsets into `keys` begin here, so that none is mistaken for a size. */
#define FIRST_OFFSET (INLINE_KEY + 1)

void *allocate_slots(size_t bytes) {
#ifdef MADV_HUGEPAGE
    /* With small pages, nearly every look-up would also miss the TLB. */
    size_t huge_page = 2 << 20;
    if (bytes % huge_page == 0) {
        void *slots = aligned_alloc(huge_page, bytes);
        if (!slots) return NULL;
        madvise(slots, bytes, MADV_HUGEPAGE);
        return memset(slots, 0, bytes);
    }
#endif
    return calloc(bytes, 1);
}

static inline uint64_t head_of(const uint8_t *key, size_t size) {
    uint64_t head = 0;
    if (size <= INLINE_KEY) {
        while (size--) head = head << 8 | key[size];
        return head;
    }
    for (size_t at = 0; at + 8 < size; at += 8) head = hash_words(load_word(key + at), head << 32 ^ size);
    return hash_words(load_word(key + size - 8), head << 32 ^ size);
}

static inline size_t bit_of(const Table *table, uint64_t head, size_t size) {
    return filter_bit(table, size <= INLINE_KEY ? hash_words(head, size) : head);
}

static inline bool holds(const Table *table, const Slot *slot, const uint8_t *key, size_t size) {
    if (size <= INLINE_KEY || slot->tail <= INLINE_KEY) return slot->tail == size;
    uint32_t stored;
    memcpy(&stored, table->keys + slot->tail, 4);
    return stored == size && !memcmp(table->keys + slot->tail + 4, key, size);
}

/* The slot that holds the key, or the empty one where it belongs. */
static inline Slot *find(const Table *table, size_t bit, uint64_t head, const uint8_t *key, size_t size) {
    for (size_t index = bit / 8;; index = (index + 1) & (table->capacity - 1)) {
        Slot *slot = table->slots + index;
        if (!slot->tail || (slot->head == head && holds(table, slot, key, size))) return slot;
    }
}

uint32_t table_get(const Table *table, const uint8_t *key, size_t size) {
    if (!table->used) return ABSENT;
    uint64_t head = head_of(key, size);
    size_t bit = bit_of(table, head, size);
    if (!(table->filter[bit / 8] >> bit % 8 & 1)) return ABSENT;
    const Slot *slot = find(table, bit, head, key, size);
    return slot->tail ? slot->value : ABSENT;
}

/* The filter stops most of the searches that a full table would make long. */
static inline size_t most_entries(size_t capacity) { return capacity / 16 * 13; }

bool table_reserve(Table *table, size_t entries) {
    if (entries <= most_entries(table->capacity)) return true;
    if (entries > (size_t)1 << 26) return false;
    Table grown = *table;
    for (grown.capacity = 64; most_entries(grown.capacity) < entries;) grown.capacity *= 2;
    grown.slots = allocate_slots(grown.capacity * sizeof(Slot));
    grown.filter = calloc(grown.capacity, 1);
    if (!grown.slots || !grown.filter) {
        free(grown.slots);
        free(grown.filter);
        return false;
    }
    for (size_t old = 0; old < table->capacity; old++) {
        Slot slot = table->slots[old];
        if (!slot.tail) continue;
        size_t bit = bit_of(&grown, slot.head, slot.tail), index = bit / 8;
        while (grown.slots[index].tail) index = (index + 1) & (grown.capacity - 1);
        grown.slots[index] = slot;
        grown.filter[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    free(table->slots);
    free(table->filter);
    *table = grown;
    return true;
}

/* Copies a long key into the table, and returns its offset, or 0. */
static uint32_t store(Table *table, const uint8_t *key, size_t size) {
    size_t offset = table->keys_used ? table->keys_used : FIRST_OFFSET, most = (size_t)1 << 30;
    if (size > most || offset + size > most) return 0;
    if (offset + 4 + size > table->keys_capacity) {
        size_t capacity = 1024;
        while (capacity < offset + 4 + size) capacity *= 2;
        uint8_t *keys = realloc(table->keys, capacity);
        if (!keys) return 0;
        table->keys = keys;
        table->keys_capacity = capacity;
    }
    uint32_t stored = (uint32_t)size;
    memcpy(table->keys + offset, &stored, 4);
    memcpy(table->keys + offset + 4, key, size);
    table->keys_used = offset + 4 + size;
    return (uint32_t)offset;
}

bool table_put(Table *table, const uint8_t *key, size_t size, uint32_t value) {
    if (!table_reserve(table, table->used + 1)) return false;
    uint64_t head = head_of(key, size);
    size_t bit = bit_of(table, head, size);
    Slot *slot = find(table, bit, head, key, size);
    if (!slot->tail) {
        slot->tail = size <= INLINE_KEY ? (uint32_t)size : store(table, key, size);
        if (!slot->tail) return false;
        slot->head = head;
        table->filter[bit / 8] |= (uint8_t)(1 << bit % 8);
        table->used++;
    }
    slot->value = value;
    return true;
}

size_t table_bytes(const Table *table) {
    return table->capacity * sizeof(Slot) + table->capacity + table->keys_capacity;
}

void table_clear(Table *table) {
    free(table->slots);
    free(table->filter);
    free(table->keys);
    *table = (Table){0};
}
