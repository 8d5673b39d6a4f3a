#include "words.h"

#include <stdlib.h>

/* A word ends only after a character that no normalizer deletes or turns into white space: else the white space on
 * both sides of the cut could collapse into one. The letters left out decompose into, or combine like, accents. */
static bool follows_solid(const uint8_t *start, const uint8_t *at) {
    const uint8_t *last = at - 1;
    if (*last < 128) return *last > ' ' && *last < 127;
    while (last > start && at - last < 4 && is_continuation(*last)) last--;
    uint32_t code = next_character(&last, at);
    if (code >= 0x2018 && code <= 0x2027) return true; /* quotation marks and the ellipsis */
    if (code == 0x3002 || (code >= 0xFF01 && code <= 0xFF1F)) return true; /* the stops of Chinese and Japanese */
    return class_of(code) == LETTER && code < 0xFB00 && code != 0x37A && code != 0xE33 && code != 0xEB3;
}

static const uint8_t *scan_words(const uint8_t *start, const uint8_t *end, bool cut_at_newlines, Batch *batch) {
    size_t count = 0;
    batch->edges[0] = start;
    const uint8_t *at = start;
    /* Windows overlap by a byte, since a cut depends on the byte before it. */
    for (; end - at >= WINDOW && count + WINDOW < BATCH; at += WINDOW - 1) {
        uint64_t gaps = between(at, ' ', ' ') | (cut_at_newlines ? between(at, '\n', '\n') : 0);
        uint64_t cuts = gaps & between(at, '!', '~') << 1;
        for (uint64_t unsure = gaps & beyond_ascii(at) << 1; unsure; unsure &= unsure - 1)
            cuts |= (uint64_t)follows_solid(start, at + lowest_bit(unsure)) << lowest_bit(unsure);
        for (; cuts; cuts &= cuts - 1) batch->edges[++count] = at + lowest_bit(cuts);
    }
    if (count + WINDOW < BATCH) {
        while (++at < end)
            if ((*at == ' ' || (*at == '\n' && cut_at_newlines)) && follows_solid(start, at))
                batch->edges[++count] = at;
        batch->edges[++count] = end;
    }
    batch->count = count;
    return batch->edges[count];
}

static int64_t count_or_ask(void *context, const uint8_t *word, size_t size) {
    Tally *tally = context;
    uint32_t place = size <= LONGEST_CACHED ? table_get(&tally->index, word, size) : ABSENT;
    if (place == ABSENT) {
        int64_t count = (tally->vocabulary->merges ? merges_count : unigram_count)(tally->vocabulary, word, size);
        if (count != DEFERRED) return count;
        if (!tally->questions) tally->questions = malloc(MOST_QUESTIONS * sizeof(Question));
        if (!tally->questions) return NO_MEMORY;
        place = (uint32_t)tally->asked++;
        tally->questions[place] = (Question){word, size, 0};
        if (size <= LONGEST_CACHED && !table_put(&tally->index, word, size, place)) return NO_MEMORY;
    }
    tally->questions[place].times++;
    return DEFERRED;
}

bool tally_advance(Tally *tally) {
    Batch batch;
    while (tally->at < tally->end && tally->asked + BATCH <= MOST_QUESTIONS) {
        tally->at = scan_words(tally->at, tally->end, tally->cut_at_newlines, &batch);
        int64_t count = cache_sum(tally->cache, &batch, tally->end, count_or_ask, tally);
        if (count == NO_MEMORY) return false;
        tally->total += count;
    }
    return true;
}

void tally_answer(Tally *tally, size_t question, int64_t count) {
    const Question *asked = tally->questions + question;
    tally->total += count * asked->times;
    cache_put(tally->cache, asked->text, asked->size, count);
}

void tally_forget(Tally *tally) {
    table_clear(&tally->index);
    free(tally->questions);
    tally->questions = NULL;
    tally->asked = 0;
}
