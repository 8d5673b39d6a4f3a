/* Counting by byte-pair merges, with the ranks of a .tiktoken file. */
#ifndef PEEKSUM_RANKS_H
#define PEEKSUM_RANKS_H

#include "cache.h"

typedef struct {
    Table tokens;
    uint32_t pairs[1 << 16]; /* every piece begins as pairs of bytes, so those skip the hashing */
} Ranks;

/* Also enters each token in `cache`, since most pieces of a text are single tokens.
 * Returns NULL on failure. `problem` is then a description, which is empty if memory ran out. */
#define PROBLEM_SIZE 80
Ranks *ranks_parse(const uint8_t *file, size_t size, Cache *cache, char problem[PROBLEM_SIZE]);
void ranks_free(Ranks *ranks);

/* The number of tokens in a text, or NO_MEMORY. */
int64_t ranks_count(const Ranks *ranks, Cache *cache, const uint8_t *text, size_t size);

#endif
