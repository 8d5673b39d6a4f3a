/* Random texts and rank files, well formed and damaged, in buffers of their exact size. Besides what the sanitizers
 * watch, each fast path is compared with a plain one. A failure names its seed: `run.sh 1 SEED` repeats it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "ranks.h"
#include "words.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MOST_TOKENS 700

typedef struct {
    uint8_t *bytes;
    size_t size;
} Buffer;

static uint64_t seed, state;

static void fail(const char *condition, int line) {
    fprintf(stderr, "fuzz.c:%d: %s does not hold for seed %" PRIu64 "\n", line, condition, seed);
    exit(1);
}

/* AddressSanitizer calls this before its report. */
void __asan_on_error(void) { fprintf(stderr, "seed %" PRIu64 "\n", seed); }

static size_t below(size_t limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 33) % limit;
}

static Buffer exact_copy(const void *bytes, size_t size) {
    Buffer buffer = {malloc(size ? size : 1), size};
    CHECK(buffer.bytes);
    memcpy(buffer.bytes, bytes, size);
    return buffer;
}

static Buffer random_text(size_t most) {
    static const char *const parts[] = {
        " ", " ", "\n", "\r", "\t", "\v", "'", "'s", "'LL", "'ve", "a", "e", "r", "Z", "the", "1", "2345", ".",
        "-", "\x1c", "\x7f",
        /* The rest are not ASCII. */
        "é", "'ſ", "中", "😀", "٣", "”", "\xc2\xa0", "\xe2\x80\xa8", "\xcc\x81",
    };
    static uint8_t text[1 << 16];
    const char *chosen[10];
    size_t kinds = 1 + below(COUNT_OF(chosen)), range = below(2) ? 21 : COUNT_OF(parts), size = 0;
    for (size_t i = 0; i < kinds; i++) chosen[i] = parts[below(range)];
    for (size_t goal = below(most); size < goal;) {
        const char *part = below(50) ? chosen[below(kinds)] : parts[below(COUNT_OF(parts))];
        memcpy(text + size, part, strlen(part));
        size += strlen(part);
    }
    return exact_copy(text, size);
}

static Buffer damaged(Buffer whole) {
    Buffer copy = exact_copy(whole.bytes, below(2) ? whole.size : below(whole.size + 1));
    for (size_t edits = below(6); copy.size && edits; edits--) {
        size_t at = below(4) ? below(copy.size) : copy.size - 1;
        copy.bytes[at] = below(2) ? (uint8_t)below(256) : (uint8_t)"= \n\r9A"[below(6)];
    }
    return copy;
}

/* Every byte, and then stretches of `text`, so that merges happen. */
static Buffer random_rank_file(Buffer text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static char file[MOST_TOKENS * 48];
    char *at = file;
    for (size_t rank = 0, tokens = text.size > 20 ? 256 + below(MOST_TOKENS - 256) : 256; rank < tokens; rank++) {
        uint8_t token[24] = {(uint8_t)rank};
        size_t size = rank < 256 ? 1 : 2 + below(1 + below(18));
        if (rank >= 256) memcpy(token, text.bytes + below(text.size - size), size);
        for (size_t bit = 0; bit < (size + 2) / 3 * 24; bit += 6)
            *at++ = bit < 8 * size ? digits[(token[bit / 8] << 8 | token[bit / 8 + 1]) >> (10 - bit % 8) & 63] : '=';
        at += sprintf(at, " %zu\n", rank);
    }
    return exact_copy(file, (size_t)(at - file));
}

static void check_scanner(Buffer text) {
    Batch batch;
    for (const uint8_t *at = text.bytes, *end = at + text.size; at < end;) {
        const uint8_t *next = scan_pieces(at, end, &batch);
        CHECK(batch.count && batch.edges[0] == at && batch.edges[batch.count] == next);
        for (size_t i = 0; i < batch.count; i++) CHECK(batch.edges[i + 1] == piece_end(batch.edges[i], end));
        at = next;
    }
}

static int64_t plain_merge(const Table *tokens, const uint8_t *piece, size_t size) {
    static size_t edges[(1 << 16) + 1];
    if (table_get(tokens, piece, size) != ABSENT) return 1;
    for (size_t i = 0; i <= size; i++) edges[i] = i;
    for (size_t count = size;; count--) {
        uint32_t best = ABSENT;
        size_t middle = 0;
        for (size_t i = 1; i < count; i++) {
            uint32_t rank = table_get(tokens, piece + edges[i - 1], edges[i + 1] - edges[i - 1]);
            if (rank < best) best = rank, middle = i;
        }
        if (!middle) return (int64_t)count;
        memmove(edges + middle, edges + middle + 1, (count - middle) * sizeof *edges);
    }
}

static void check_ranks(Buffer file, bool is_intact, Buffer text) {
    char problem[PROBLEM_SIZE];
    Cache *cache = cache_new(below(2));
    CHECK(cache);
    Ranks *ranks = ranks_parse(file.bytes, file.size, cache, problem);
    CHECK(ranks || (!is_intact && problem[0]));
    if (ranks) {
        int64_t expected = 0;
        for (const uint8_t *at = text.bytes, *end = at + text.size, *next; at < end; at = next) {
            next = piece_end(at, end);
            expected += plain_merge(&ranks->tokens, at, (size_t)(next - at));
        }
        for (int pass = 0; pass < 2; pass++) CHECK(ranks_count(ranks, cache, text.bytes, text.size) == expected);
    }
    ranks_free(ranks);
    cache_free(cache);
}

/* The tokenizer here counts a weight for each byte, so the total does not depend on where the words end. */
static int64_t weigh(const uint8_t *text, size_t size) {
    int64_t weight = 0;
    while (size--) weight += 1 + text[size] % 29;
    return weight;
}

static int64_t count_words(const Vocabulary *vocabulary, Cache *cache, bool cut_at_newlines, Buffer text) {
    Tally tally = {.at = text.bytes, .end = text.bytes + text.size, .cut_at_newlines = cut_at_newlines,
                   .vocabulary = vocabulary, .cache = cache};
    while (tally.at < tally.end) {
        CHECK(tally_advance(&tally));
        for (size_t i = 0; i < tally.asked; i++)
            tally_answer(&tally, i, weigh(tally.questions[i].text, tally.questions[i].size));
        tally_forget(&tally);
    }
    return tally.total;
}

static void check_words(Buffer text) {
    static Vocabulary vocabulary;
    bool cut_at_newlines = below(2);
    Cache *cache = cache_new(false), *second = cache_new(false);
    CHECK(cache && second);
    for (int pass = 0; pass < 2; pass++)
        CHECK(count_words(&vocabulary, cache, cut_at_newlines, text) == weigh(text.bytes, text.size));
    CHECK(cache_bytes(cache) <= CACHE_BYTES / CACHE_DIVISOR);

    CHECK(vocabulary_reserve(&vocabulary, 200) && vocabulary_add(&vocabulary, (const uint8_t *)"\xE2\x96\x81", 3, -1));
    for (int i = 1; i < 200 && text.size > 12; i++)
        CHECK(vocabulary_add(&vocabulary, text.bytes + below(text.size - 12), below(1 + below(12)), -(double)below(1000)));
    vocabulary.merges = below(2);
    for (size_t code = 0; code < ALPHABET_END; code++)
        vocabulary.alphabet[code] = (Spelling){{(uint8_t)code, 0x80, 0x80}, (code < 128 ? 1 : 3) & 3, code % 7 == 0};
    int64_t first = count_words(&vocabulary, second, cut_at_newlines, text);
    CHECK(count_words(&vocabulary, second, cut_at_newlines, text) == first);
    vocabulary_clear(&vocabulary);
    cache_free(cache);
    cache_free(second);
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: fuzz ROUNDS SEED\n", stderr), 2;
    seed = strtoull(argv[2], NULL, 10);
    for (uint64_t last = seed + strtoull(argv[1], NULL, 10); seed < last; seed++) {
        hash_seed = state = seed * 0x9E3779B97F4A7C15u;
        Buffer text = random_text(below(4) ? 200 : 500), long_text = random_text(below(20) ? 2000 : 60000);
        Buffer file = random_rank_file(text);
        Buffer bad_text = damaged(text), bad_long_text = damaged(long_text), bad_file = damaged(file);
        check_scanner(long_text);
        check_scanner(bad_long_text);
        check_ranks(file, true, below(2) ? text : bad_text);
        check_ranks(bad_file, false, text);
        check_words(below(2) ? long_text : bad_long_text);
        Buffer all[] = {text, long_text, file, bad_text, bad_long_text, bad_file};
        for (size_t i = 0; i < COUNT_OF(all); i++) free(all[i].bytes);
    }
    return 0;
}
