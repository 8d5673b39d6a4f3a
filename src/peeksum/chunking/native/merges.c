#include "vocabulary.h"

#define LONGEST_PIECE 120 /* merging takes quadratic time */

/* A byte as a byte-level vocabulary writes it: one that prints as itself, and the others as U+0100 onwards. */
static inline size_t write_byte(uint8_t byte, uint8_t *to) {
    if (byte > ' ' && byte < 127) return *to = byte, 1;
    unsigned code = byte <= ' ' ? 256u + byte : byte <= 160 ? 162u + byte : byte == 173 ? 323u : byte;
    to[0] = (uint8_t)(0xC0 | code >> 6);
    to[1] = (uint8_t)(0x80 | (code & 63));
    return 2;
}

static inline uint32_t rank_of(const Table *merges, const uint8_t *text, const uint8_t *edges) {
    uint8_t key[2 * LONGEST_PIECE + 17];
    size_t left = (size_t)(edges[1] - edges[0]), right = (size_t)(edges[2] - edges[1]);
    if (left + right < INLINE_KEY) { /* most pairs: copies of a fixed size cost far less */
        memcpy(key, text + edges[0], 16);
        memcpy(key + left + 1, text + edges[1], 8);
    } else {
        memcpy(key, text + edges[0], left);
        memcpy(key + left + 1, text + edges[1], right);
    }
    key[left] = ' ';
    return table_get_padded(merges, key, left + 1 + right);
}

/* Join the neighbours of lowest rank, leftmost first, until no two have one. */
static int64_t count_piece(const Table *merges, const uint8_t *piece, size_t count) {
    uint8_t text[2 * LONGEST_PIECE + 16] = {0}, edges[LONGEST_PIECE + 1] = {0};
    uint32_t ranks[LONGEST_PIECE];
    if (count > LONGEST_PIECE) return DEFERRED;
    for (size_t i = 0; i < count; i++) edges[i + 1] = (uint8_t)(edges[i] + write_byte(piece[i], text + edges[i]));
    for (size_t i = 0; i + 1 < count; i++) ranks[i] = rank_of(merges, text, edges + i);
    while (count > 1) {
        size_t best = 0;
        for (size_t i = 1; i + 1 < count; i++) best = ranks[i] < ranks[best] ? i : best;
        if (ranks[best] == ABSENT) break;
        count--;
        for (size_t i = best + 1; i <= count; i++) edges[i] = edges[i + 1];
        for (size_t i = best + 1; i + 1 < count; i++) ranks[i] = ranks[i + 1];
        if (best + 1 < count) ranks[best] = rank_of(merges, text, edges + best);
        if (best) ranks[best - 1] = rank_of(merges, text, edges + best - 1);
    }
    return (int64_t)count;
}

/* GPT-2's pattern knows letters, numbers, white space (BLANK here) and the rest. */
static inline Class next_kind(const uint8_t **at, const uint8_t *end) {
    Class kind = class_of(next_character(at, end));
    return kind == APOSTROPHE ? OTHER : kind == SPACE || kind == NEWLINE ? BLANK : kind;
}

/* 's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+ */
static const uint8_t *gpt2_piece_end(const uint8_t *start, const uint8_t *end) {
    if (*start == '\'' && end - start > 1) {
        if (memchr("stmd", start[1], 4)) return start + 2;
        if (end - start > 2 && (!memcmp(start, "'re", 3) || !memcmp(start, "'ve", 3) || !memcmp(start, "'ll", 3)))
            return start + 3;
    }
    const uint8_t *at = start + (*start == ' ' && end - start > 1), *last = at;
    Class kind = next_kind(&at, end);
    for (const uint8_t *next = at; at < end && next_kind(&next, end) == kind; at = next) last = at;
    return kind == BLANK && at < end && last > start ? last : at;
}

int64_t merges_count(const Vocabulary *vocabulary, const uint8_t *text, size_t size) {
    const uint8_t *end = text + size;
    for (const uint8_t *at = text; at < end;) {
        uint32_t code = next_character(&at, end);
        if (code >= ALPHABET_END || !vocabulary->alphabet[code].size) return DEFERRED;
    }
    int64_t total = 0;
    for (const uint8_t *next; text < end; text = next) {
        next = gpt2_piece_end(text, end);
        int64_t count = count_piece(&vocabulary->pieces, text, (size_t)(next - text));
        if (count == DEFERRED) return DEFERRED;
        total += count;
    }
    return total;
}
