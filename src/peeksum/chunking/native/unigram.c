#include "unigram.h"

#include <math.h>
#include <stdlib.h>

#define LONGEST_WORD 250
#define MARKER "\xE2\x96\x81" /* U+2581, which begins every word */
#define MARKER_SIZE 3
#define UNKNOWN_PENALTY 10 /* as in SentencePiece and tokenizers */

bool unigram_reserve(Unigram *unigram, size_t pieces) {
    unigram->scores = calloc(pieces + 1, sizeof(double));
    return unigram->scores && table_reserve(&unigram->pieces, pieces + 1);
}

bool unigram_add(Unigram *unigram, const uint8_t *piece, size_t size, double score) {
    if (!unigram->added || score < unigram->lowest) unigram->lowest = score;
    unigram->scores[unigram->added++] = score;
    if (!size) return true;
    if (size > unigram->longest) unigram->longest = size;
    return table_put(&unigram->pieces, piece, size, (uint32_t)unigram->added - 1);
}

void unigram_clear(Unigram *unigram) {
    table_clear(&unigram->pieces);
    free(unigram->scores);
    memset(unigram, 0, sizeof(Unigram));
}

/* A division of the beginning of a word. */
typedef struct {
    double score;
    int count;
    bool ends_unknown;
} Path;

/* The length of the best-scoring division of a word into pieces. */
static int64_t count_word(const Unigram *unigram, const uint8_t *text, size_t size) {
    uint8_t word[MARKER_SIZE + LONGEST_WORD + 16] = MARKER;
    Path best[MARKER_SIZE + LONGEST_WORD + 1];
    if (size > LONGEST_WORD) return DEFERRED;
    memcpy(word + MARKER_SIZE, text, size);
    size += MARKER_SIZE;
    best[0] = (Path){0, 0, false};
    for (size_t end = 1, last_character = 0; end <= size; end++) {
        best[end] = (Path){-INFINITY, 0, false};
        if (is_continuation(word[end])) continue;
        for (size_t start = end > unigram->longest ? end - unigram->longest : 0; start < end; start++) {
            if (is_continuation(word[start])) continue;
            uint32_t piece = table_get_padded(&unigram->pieces, word + start, end - start);
            bool unknown = piece == ABSENT;
            if (unknown && start != last_character) continue;
            /* A run of unknown characters is one token. */
            Path path = {best[start].score + (unknown ? unigram->lowest - UNKNOWN_PENALTY : unigram->scores[piece]),
                         best[start].count + !(unknown && best[start].ends_unknown), unknown};
            /* A tie is broken by the last bit of a score and the order of search, which are the tokenizer's affair. */
            bool differs = path.count != best[end].count || unknown != best[end].ends_unknown;
            if (differs && fabs(path.score - best[end].score) < 1e-9) return DEFERRED;
            if (path.score > best[end].score) best[end] = path;
        }
        if (!best[end].count) return DEFERRED;
        last_character = end;
    }
    return best[size].count;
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
