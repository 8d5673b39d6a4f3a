/* Counting word by word, for a model's tokenizer whose counts add up. A word includes the white space before it. */
#ifndef PEEKSUM_WORDS_H
#define PEEKSUM_WORDS_H

#include "vocabulary.h"

#define MOST_QUESTIONS 2048

/* A word that only the tokenizer can count, and how often it has come up. */
typedef struct {
    const uint8_t *text;
    size_t size;
    int64_t times;
} Question;

/* One text being counted. The caller sets the first five fields, and zeroes the rest. */
typedef struct {
    const uint8_t *at, *end;
    bool cut_at_newlines;
    const Vocabulary *vocabulary;
    Cache *cache;
    int64_t total;
    Question *questions;
    size_t asked;
    Table index; /* from a word to its place in `questions` */
} Tally;

/* Counts until the text ends or the questions pile up. Returns false when memory runs out. */
bool tally_advance(Tally *tally);

void tally_answer(Tally *tally, size_t question, int64_t count);

/* Drops the questions. To be called after each advance. */
void tally_forget(Tally *tally);

#endif
