/* Peek2: the pieces of the cl100k pattern, in one pass. ../peek2.py is the same algorithm, written to be read. */
#ifndef PEEKSUM_PEEK2_H
#define PEEKSUM_PEEK2_H

#include "bytes.h"

typedef enum { SPACE, APOSTROPHE, NEWLINE, LETTER, BLANK, NUMBER, OTHER } Class;

/* Consecutive stretches of a text: number i runs from edges[i] to edges[i + 1]. */
#define BATCH 256
typedef struct {
    size_t count;
    const uint8_t *edges[BATCH + 1];
} Batch;

Class class_of(uint32_t code);

/* The end of the piece that begins at `at`, which is before `end`. */
const uint8_t *piece_end(const uint8_t *at, const uint8_t *end);

/* Fills `batch` with the next pieces, and returns where they end. */
const uint8_t *scan_pieces(const uint8_t *at, const uint8_t *end, Batch *batch);

#endif
