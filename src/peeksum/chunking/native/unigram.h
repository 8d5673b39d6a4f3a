/* Counting ordinary words under a Unigram vocabulary (PEGASUS, T5), without a call to the tokenizer. */
#ifndef PEEKSUM_UNIGRAM_H
#define PEEKSUM_UNIGRAM_H

#include "cache.h"

#define ALPHABET_END 0x2C00

/* A zeroed Unigram has no alphabet, and so defers every word. */
typedef struct {
    Table pieces; /* to an index into `scores` */
    double *scores, lowest;
    size_t added, longest;
    bool alphabet[ALPHABET_END]; /* characters that reach the model as they are */
} Unigram;

/* These two return false when memory runs out. No more pieces may be added than were reserved. */
bool unigram_reserve(Unigram *unigram, size_t pieces);
bool unigram_add(Unigram *unigram, const uint8_t *piece, size_t size, double score);
void unigram_clear(Unigram *unigram);

/* The number of tokens, or DEFERRED wherever the tokenizer's answer could be different. */
int64_t unigram_count(const Unigram *unigram, const uint8_t *text, size_t size);

#endif
