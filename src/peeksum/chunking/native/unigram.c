#include "unigram.h"

#include <math.h>
#include <stdlib.h>

#define LONGEST_WORD 250
#define MARKER "\xE2\x96\x81" /* U+2581, which begins every word */
#define MARKER_SIZE 3

bool unigram_reserve(Unigram *unigram, size_t pieces) {
    unigram->scores = calloc(pieces + 1, sizeof(double));
    return unigram->scores && table_reserve(&unigram->pieces, pieces + 1);
}

bool unigram_add(Unigram *unigram, const uint8_t *piece, size_t size, double score) {
    if (!size) return true;
    if (size > unigram->longest) unigram->longest = size;
    unigram->scores[unigram->added] = score;
    return table_put(&unigram->pieces, piece, size, (uint32_t)unigram->added++);
}

void unigram_clear(Unigram *unigram) {
    table_clear(&unigram->pieces);
    free(unigram->scores);
    memset(unigram, 0, sizeof(Unigram));
}

/* The length of the best-scoring division of a word into pieces. */
static int64_t count_word(const Unigram *unigram, const uint8_t *text, size_t size) {
    uint8_t word[MARKER_SIZE + LONGEST_WORD + 16] = MARKER;
    double best[MARKER_SIZE + LONGEST_WORD + 1];
    int count[MARKER_SIZE + LONGEST_WORD + 1];
    if (size > LONGEST_WORD) return DEFERRED;
    memcpy(word + MARKER_SIZE, text, size);
    size += MARKER_SIZE;
    best[0] = count[0] = 0;
    for (size_t end = 1; end <= size; end++) {
        best[end] = -INFINITY;
        count[end] = 0;
        if (is_continuation(word[end])) continue;
        for (size_t start = end > unigram->longest ? end - unigram->longest : 0; start < end; start++) {
            if (is_continuation(word[start])) continue;
            uint32_t piece = table_get_padded(&unigram->pieces, word + start, end - start);
            if (piece == ABSENT) continue;
            double score = best[start] + unigram->scores[piece];
            /* A tie is broken by the last bit of a score and the order of search, which are the tokenizer's affair. */
            if (fabs(score - best[end]) < 1e-9 && count[start] + 1 != count[end]) return DEFERRED;
            if (score > best[end]) {
                best[end] = score;
                count[end] = count[start] + 1;
            }
        }
        if (!count[end]) return DEFERRED;
    }
    return count[size];
}

static inline bool is_gap(uint8_t byte) { return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'; }

int64_t unigram_count(const Unigram *unigram, const uint8_t *text, size_t size) {
    int64_t total = 0;
    for (const uint8_t *end = text + size; text < end;) {
        while (text < end && is_gap(*text)) text++;
        /* Tokenizers differ on white space at the end. */
        if (text == end) return DEFERRED;
        const uint8_t *word = text;
        while (text < end && !is_gap(*text)) {
            uint32_t code = next_character(&text, end);
            if (code >= ALPHABET_END || !unigram->alphabet[code]) return DEFERRED;
        }
        int64_t count = count_word(unigram, word, (size_t)(text - word));
        if (count == DEFERRED) return DEFERRED;
        total += count;
    }
    return total;
}
