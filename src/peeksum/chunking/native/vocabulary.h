/* Counting ordinary words under a model's vocabulary, without a call to the tokenizer. */
#ifndef PEEKSUM_VOCABULARY_H
#define PEEKSUM_VOCABULARY_H

#include "cache.h"

#define ALPHABET_END 0x10000

/* The bytes that a character reaches the model as. */
typedef struct {
    uint8_t bytes[3];
    unsigned char size : 2;    /* 0 for a character that is left to the tokenizer */
    unsigned char foreign : 1; /* no piece holds it */
} Spelling;

/* A zeroed Vocabulary has no alphabet, and so defers every word. */
typedef struct {
    bool merges;  /* byte-level merges under GPT-2's pattern (BART), and not Unigram pieces (PEGASUS, T5) */
    Table pieces; /* to an index into `scores`. A merge is its two halves around a space, and the index is its rank */
    double *scores, lowest;
    size_t added, longest;
    Spelling alphabet[ALPHABET_END];
} Vocabulary;

/* These two return false when memory runs out. No more pieces may be added than were reserved. */
bool vocabulary_reserve(Vocabulary *vocabulary, size_t pieces);
bool vocabulary_add(Vocabulary *vocabulary, const uint8_t *piece, size_t size, double score);
void vocabulary_clear(Vocabulary *vocabulary);

/* The number of tokens, or DEFERRED wherever the tokenizer's answer could be different. */
int64_t unigram_count(const Vocabulary *vocabulary, const uint8_t *text, size_t size);
int64_t merges_count(const Vocabulary *vocabulary, const uint8_t *text, size_t size);

#endif
