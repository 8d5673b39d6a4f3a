#include "vocabulary.h"

#include <math.h>

#define LONGEST_STRETCH 2000
#define MARKER "\xE2\x96\x81" /* U+2581, which begins every word */
#define MARKER_SIZE 3
#define UNKNOWN_PENALTY 10 /* as in SentencePiece and tokenizers */

/* A division of the beginning of a word. */
typedef struct {
    double score;
    int count;
    bool ends_unknown;
} Path;

/* The length of the best-scoring division into pieces of a stretch that no piece reaches out of. It is padded. */
static int64_t count_stretch(const Vocabulary *unigram, const uint8_t *word, size_t size, bool follows_unknown) {
    Path best[LONGEST_STRETCH + 1];
    best[0] = (Path){0, 0, follows_unknown};
    for (size_t end = 1, last_character = 0; end <= size; end++) {
        best[end] = (Path){-INFINITY, -1, false};
        if (end < size && is_continuation(word[end])) continue;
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
        if (best[end].count < 0) return DEFERRED;
        last_character = end;
    }
    return best[size].count;
}

static inline bool is_gap(uint8_t byte) { return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'; }

int64_t unigram_count(const Vocabulary *unigram, const uint8_t *text, size_t size) {
    uint8_t stretch[LONGEST_STRETCH + 16] = {0};
    int64_t total = 0;
    for (const uint8_t *end = text + size; text < end;) {
        while (text < end && is_gap(*text)) text++;
        /* Tokenizers differ on white space at the end. */
        if (text == end) return DEFERRED;
        memcpy(stretch, MARKER, MARKER_SIZE);
        size_t filled = MARKER_SIZE;
        for (bool follows_unknown = false, is_last = false; !is_last;) {
            uint32_t code = next_character(&text, end);
            if (code >= ALPHABET_END || !unigram->alphabet[code].size || filled + 3 > LONGEST_STRETCH) return DEFERRED;
            Spelling spelling = unigram->alphabet[code];
            is_last = text == end || is_gap(*text);
            /* A foreign character ends a stretch, and those that follow it join its token. */
            if (spelling.foreign && !filled) continue;
            memcpy(stretch + filled, spelling.bytes, 3);
            filled += spelling.size;
            if (!spelling.foreign && !is_last) continue;
            int64_t count = count_stretch(unigram, stretch, filled, follows_unknown);
            if (count == DEFERRED) return DEFERRED;
            total += count, filled = 0, follows_unknown = true;
        }
    }
    return total;
}
