#include "vocabulary.h"

#include <stdlib.h>

bool vocabulary_reserve(Vocabulary *vocabulary, size_t pieces) {
    vocabulary->scores = calloc(pieces + 1, sizeof(double));
    return vocabulary->scores && table_reserve(&vocabulary->pieces, pieces + 1);
}

bool vocabulary_add(Vocabulary *vocabulary, const uint8_t *piece, size_t size, double score) {
    if (!vocabulary->added || score < vocabulary->lowest) vocabulary->lowest = score;
    vocabulary->scores[vocabulary->added++] = score;
    if (!size) return true;
    if (size > vocabulary->longest) vocabulary->longest = size;
    return table_put(&vocabulary->pieces, piece, size, (uint32_t)vocabulary->added - 1);
}

void vocabulary_clear(Vocabulary *vocabulary) {
    table_clear(&vocabulary->pieces);
    free(vocabulary->scores);
    memset(vocabulary, 0, sizeof(Vocabulary));
}
