#include "peek2.h"

#include "classes.h"

typedef enum { CONTRACTION, WORD, DIGITS, MARKS, WHITE } Branch;

static const uint8_t BRANCHES[7][7] = {
    /* then:          SPACE   APOSTROPHE NEWLINE LETTER  BLANK   NUMBER  OTHER */
    /* SPACE      */ {WHITE,  MARKS,     WHITE,  WORD,   WHITE,  WHITE,  MARKS},
    /* APOSTROPHE */ {MARKS,  MARKS,     MARKS,  CONTRACTION, MARKS, MARKS, MARKS},
    /* NEWLINE    */ {WHITE,  WHITE,     WHITE,  WHITE,  WHITE,  WHITE,  WHITE},
    /* LETTER     */ {WORD,   WORD,      WORD,   WORD,   WORD,   WORD,   WORD},
    /* BLANK      */ {WHITE,  WHITE,     WHITE,  WORD,   WHITE,  WHITE,  WHITE},
    /* NUMBER     */ {DIGITS, DIGITS,    DIGITS, DIGITS, DIGITS, DIGITS, DIGITS},
    /* OTHER      */ {MARKS,  MARKS,     MARKS,  WORD,   MARKS,  MARKS,  MARKS},
};

Class class_of(uint32_t code) { return (Class)(CLASS_BLOCKS[CLASS_INDEX[code >> 7]][code & 127] - '0'); }

static inline Class next_class(const uint8_t **at, const uint8_t *end) {
    if (**at < 128) return (Class)(CLASS_BLOCKS[0][*(*at)++] - '0');
    return class_of(next_character(at, end));
}

/* Past at most `most` characters whose classes are bits of `classes`. */
static inline const uint8_t *skip(const uint8_t *at, const uint8_t *end, unsigned classes, size_t most) {
    for (const uint8_t *next = at; most-- && at < end && classes >> next_class(&next, end) & 1;) at = next;
    return at;
}

/* The bytes that a contraction takes after its apostrophe, or 0. `at` is before `end`. */
static inline unsigned contraction(const uint8_t *at, const uint8_t *end) {
    int first = at[0] | 32;
    if (first == 's' || first == 'd' || first == 'm' || first == 't') return 1;
    if (end - at < 2) return 0;
    if (at[0] == 0xC5 && at[1] == 0xBF) return 2; /* the long s, which folds to s */
    int second = at[1] | 32;
    return (first == 'l' && second == 'l') || ((first == 'v' || first == 'r') && second == 'e') ? 2 : 0;
}

static const uint8_t *white_end(const uint8_t *start, const uint8_t *end) {
    const uint8_t *at = start, *last = start, *after_newline = NULL;
    while (at < end) {
        const uint8_t *next = at;
        Class kind = next_class(&next, end);
        if (kind == NEWLINE) after_newline = next;
        else if (kind != SPACE && kind != BLANK) return after_newline ? after_newline : last > start ? last : at;
        last = at;
        at = next;
    }
    return end;
}

const uint8_t *piece_end(const uint8_t *at, const uint8_t *end) {
    const uint8_t *second = at;
    Class first = next_class(&second, end);
    if (second == end) return end;
    const uint8_t *third = second;
    switch ((Branch)BRANCHES[first][next_class(&third, end)]) {
    case CONTRACTION: {
        unsigned size = contraction(second, end);
        return size ? second + size : skip(third, end, 1 << LETTER, SIZE_MAX);
    }
    case WORD:
        return skip(second, end, 1 << LETTER, SIZE_MAX);
    case DIGITS:
        return skip(second, end, 1 << NUMBER, 2);
    case MARKS:
        return skip(skip(second, end, 1 << APOSTROPHE | 1 << OTHER, SIZE_MAX), end, 1 << NEWLINE, SIZE_MAX);
    default:
        return white_end(at, end);
    }
}

/* The same table, applied to a whole window by bit arithmetic, which spares a mispredicted branch for each piece.
 * A piece begins at window[0]. Returns a bit for each later beginning that the window's ASCII prefix settles. */
static inline uint64_t window_starts(const uint8_t *window) {
    uint64_t wide = beyond_ascii(window);
    uint64_t ascii = (wide - 1) & ~wide;
    uint64_t letters = between(window, 'a', 'z') | between(window, 'A', 'Z');
    uint64_t digits = between(window, '0', '9');
    uint64_t spaces = between(window, ' ', ' ');
    uint64_t newlines = between(window, '\n', '\n') | between(window, '\r', '\r');
    uint64_t white = spaces | between(window, '\t', '\r');
    uint64_t blanks = white & ~newlines;
    uint64_t marks = ~(letters | digits | white);

    /* How white space is divided depends on what follows it, so nothing after the last other character is known. */
    uint64_t anchors = ascii & ~white;
    if (!anchors) return 0;
    uint64_t settled = ~(uint64_t)0 >> (63 - highest_bit(anchors));

    uint64_t mark_starts = marks & ~((marks | spaces) << 1);
    uint64_t starts = mark_starts | (letters & ~((letters | blanks | mark_starts) << 1));

    uint64_t fourth_digits = digits & digits << 1 & digits << 2;
    for (uint64_t groups = digits & ~(digits << 1); groups; groups = groups << 3 & fourth_digits) starts |= groups;

    /* Adding a run's lowest bit to the run clears it, and sets the bit after it. */
    uint64_t newlines_of_marks = newlines & ~(newlines + (marks << 1 & newlines));
    uint64_t free_white = white & ~newlines_of_marks;
    starts |= (free_white & ~(free_white << 1)) | (blanks & ~white >> 1);
    for (uint64_t indents = newlines << 1 & blanks; indents; indents &= indents - 1) {
        uint64_t indent = indents & (0 - indents);
        if (!((blanks + indent) & newlines)) starts |= indent;
    }

    uint64_t quotes = between(window, '\'', '\'') & mark_starts & letters >> 1;
    for (; quotes; quotes &= quotes - 1) {
        unsigned size = contraction(window + lowest_bit(quotes) + 1, window + WINDOW);
        if (size) starts |= (quotes & (0 - quotes)) << (size + 1) & letters;
    }
    return starts & settled & ~(uint64_t)1;
}

const uint8_t *scan_pieces(const uint8_t *at, const uint8_t *end, Batch *batch) {
    size_t count = 0;
    batch->edges[0] = at;
    while (at < end && count + WINDOW <= BATCH) {
        uint64_t starts = end - at >= WINDOW && (at[0] | at[1] | at[2]) < 128 ? window_starts(at) : 0;
        if (!starts) {
            batch->edges[++count] = at = piece_end(at, end);
            continue;
        }
        const uint8_t *window = at;
        at += highest_bit(starts);
        for (; starts; starts &= starts - 1) batch->edges[++count] = window + lowest_bit(starts);
    }
    batch->count = count;
    return at;
}
