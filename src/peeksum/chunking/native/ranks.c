#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>

#define SMALL_PIECE 128

static inline int sextet(uint8_t digit) {
    /* One more than the value, so that the entries left out mean "not base64". */
    static const uint8_t values[256] = {
        ['+'] = 63, ['/'] = 64, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62,
        ['A'] = 1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
        ['a'] = 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52,
    };
    return values[digit] - 1;
}

/* Reads "BASE64 RANK". Returns the size of the token, or 0 if the line is anything else. */
static size_t parse_line(const uint8_t *at, const uint8_t *end, uint8_t *token, uint32_t *rank) {
    const uint8_t *start = at;
    size_t size = 0;
    uint32_t bits = 0, held = 0;
    for (; at < end && sextet(*at) >= 0; at++) {
        bits = bits << 6 | (uint32_t)sextet(*at);
        if ((held += 6) >= 8) token[size++] = (uint8_t)(bits >> (held -= 8));
    }
    for (int padding = 0; padding < 2 && at < end && *at == '='; padding++) at++;
    if ((at - start) % 4 || end - at < 2 || end - at > 10 || *at != ' ') return 0;
    for (*rank = 0; ++at < end;) {
        if (*at < '0' || *at > '9') return 0;
        *rank = *rank * 10 + (uint32_t)(*at - '0');
    }
    return size;
}

static bool parse_lines(Ranks *ranks, Cache *cache, const uint8_t *at, const uint8_t *end, uint8_t *token,
                        char *problem) {
    for (size_t line = 1; at < end; line++) {
        const uint8_t *newline = memchr(at, '\n', (size_t)(end - at)), *stop = newline ? newline : end;
        if (stop > at && stop[-1] == '\r') stop--;
        if (stop > at) {
            uint32_t rank = 0;
            size_t size = parse_line(at, stop, token, &rank);
            if (!size) snprintf(problem, PROBLEM_SIZE, "line %zu is not a base64 token and its rank", line);
            if (!size || !table_put(&ranks->tokens, token, size, rank)) return false;
            if (size == 2) ranks->pairs[token[0] << 8 | token[1]] = rank;
            cache_put(cache, token, size, 1);
        }
        at = newline ? newline + 1 : end;
    }
    for (unsigned byte = 0; byte < 256; byte++) {
        token[0] = (uint8_t)byte;
        if (table_get(&ranks->tokens, token, 1) != ABSENT) continue;
        snprintf(problem, PROBLEM_SIZE, "the byte %u has no rank", byte);
        return false;
    }
    return true;
}

Ranks *ranks_parse(const uint8_t *file, size_t size, Cache *cache, char problem[PROBLEM_SIZE]) {
    problem[0] = 0;
    Ranks *ranks = malloc(sizeof(Ranks));
    if (!ranks) return NULL;
    ranks->tokens = (Table){0};
    memset(ranks->pairs, 0xFF, sizeof ranks->pairs);
    uint8_t *token = malloc(size + 1);
    size_t likely_lines = size < 1 << 22 ? size / 16 : 1 << 18;
    bool parsed = token && table_reserve(&ranks->tokens, likely_lines) &&
                  parse_lines(ranks, cache, file, file + size, token, problem);
    free(token);
    if (parsed) return ranks;
    ranks_free(ranks);
    return NULL;
}

void ranks_free(Ranks *ranks) {
    if (ranks) table_clear(&ranks->tokens);
    free(ranks);
}

/* A tournament over the positions of a piece: tree[1] is the merge of lowest rank, and the leftmost among equals. */
static inline uint64_t entrant(uint32_t rank, size_t position) { return (uint64_t)rank << 32 | position; }

static inline void enter(uint64_t *tree, size_t size, size_t position, uint32_t rank) {
    uint64_t best = entrant(rank, position);
    size_t node = size + position;
    for (tree[node] = best; node > 1; tree[node /= 2] = best) best = tree[node ^ 1] < best ? tree[node ^ 1] : best;
}

/* `text` is padded. `tree` has 2 * size entries. `links` has size + 1 pairs: each token's neighbours. */
static int64_t merge(const Ranks *ranks, const uint8_t *text, size_t size, uint64_t *tree, uint32_t (*links)[2]) {
    enum { BEFORE, AFTER };
    for (size_t at = 0; at < size; at++) {
        tree[size + at] = entrant(at + 1 < size ? ranks->pairs[text[at] << 8 | text[at + 1]] : ABSENT, at);
        links[at][BEFORE] = (uint32_t)(at - 1);
        links[at][AFTER] = (uint32_t)(at + 1);
    }
    for (size_t node = size - 1; node; node--)
        tree[node] = tree[2 * node] < tree[2 * node + 1] ? tree[2 * node] : tree[2 * node + 1];

    int64_t count = (int64_t)size;
    for (; tree[1] >> 32 != ABSENT; count--) {
        uint32_t left = (uint32_t)tree[1], right = links[left][AFTER];
        uint32_t before = links[left][BEFORE], after = links[right][AFTER];
        links[left][AFTER] = after;
        links[after][BEFORE] = left;
        const Table *tokens = &ranks->tokens;
        uint32_t onward = after < size ? table_get_padded(tokens, text + left, links[after][AFTER] - left) : ABSENT;
        uint32_t backward = left ? table_get_padded(tokens, text + before, after - before) : ABSENT;
        enter(tree, size, right, ABSENT);
        enter(tree, size, left, onward);
        if (left) enter(tree, size, before, backward);
    }
    return count;
}

static int64_t count_piece(void *context, const uint8_t *piece, size_t size) {
    const Ranks *ranks = context;
    if (table_get(&ranks->tokens, piece, size) != ABSENT) return 1;
    if (size <= SMALL_PIECE) {
        uint64_t tree[2 * SMALL_PIECE];
        uint32_t links[SMALL_PIECE + 1][2];
        uint8_t text[SMALL_PIECE + 16] = {0};
        return merge(ranks, memcpy(text, piece, size), size, tree, links);
    }
    uint64_t *tree = size < UINT32_MAX && size < SIZE_MAX / 32 ? calloc(25 * size + 24, 1) : NULL;
    if (!tree) return NO_MEMORY;
    uint32_t(*links)[2] = (void *)(tree + 2 * size);
    int64_t count = merge(ranks, memcpy(links + size + 1, piece, size), size, tree, links);
    free(tree);
    return count;
}

int64_t ranks_count(const Ranks *ranks, Cache *cache, const uint8_t *text, size_t size) {
    int64_t total = 0;
    Batch batch;
    for (const uint8_t *end = text + size; text < end;) {
        text = scan_pieces(text, end, &batch);
        int64_t count = cache_sum(cache, &batch, end, count_piece, (void *)ranks);
        if (count == NO_MEMORY) return NO_MEMORY;
        total += count;
    }
    return total;
}
