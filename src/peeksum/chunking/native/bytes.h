/* Looking at many bytes at once. SSE2 is part of every x86-64; elsewhere, or with PEEKSUM_PORTABLE, plain words. */
#ifndef PEEKSUM_BYTES_H
#define PEEKSUM_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define WINDOW 64

#if defined(__GNUC__) && !defined(PEEKSUM_PORTABLE)
#define lowest_bit(bits) ((unsigned)__builtin_ctzll(bits))
#define highest_bit(bits) (63 - (unsigned)__builtin_clzll(bits))
#define prefetch(address) __builtin_prefetch(address)
#else
static inline unsigned highest_bit(uint64_t bits) {
    unsigned index = 0;
    for (unsigned step = 32; step; step /= 2) index += (bits >> index >> step) ? step : 0;
    return index;
}
#define lowest_bit(bits) highest_bit((bits) & (0 - (bits)))
#define prefetch(address) ((void)(address))
#endif

/* Eight bytes, the first one lowest. */
static inline uint64_t load_word(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, 8);
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The first `size` (0 to 16) of 16 readable bytes, as two words padded with zeros. */
static inline void load_prefix(const uint8_t *at, size_t size, uint64_t *low, uint64_t *high) {
    static const uint8_t keep[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    *low = load_word(at) & load_word(keep + 16 - size);
    *high = load_word(at + 8) & load_word(keep + 24 - size);
}

/* between: bit i is set where low <= window[i] <= high, for bounds within ASCII. beyond_ascii: likewise. */
#if (defined(__SSE2__) || defined(_M_X64)) && !defined(PEEKSUM_PORTABLE)
#include <emmintrin.h>

static inline __m128i lane(const uint8_t *window, int at) { return _mm_loadu_si128((const __m128i *)window + at); }

static inline uint64_t top_bits(__m128i a, __m128i b, __m128i c, __m128i d) {
    return (uint64_t)_mm_movemask_epi8(a) | (uint64_t)_mm_movemask_epi8(b) << 16 |
           (uint64_t)_mm_movemask_epi8(c) << 32 | (uint64_t)_mm_movemask_epi8(d) << 48;
}

static inline __m128i lane_between(__m128i bytes, int low, int high) {
    if (low == high) return _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)low));
    /* With `high` moved to 127, one signed comparison tests both ends. */
    bytes = _mm_add_epi8(bytes, _mm_set1_epi8((char)(127 - high)));
    return _mm_cmpgt_epi8(bytes, _mm_set1_epi8((char)(126 - high + low)));
}

static inline uint64_t between(const uint8_t *window, int low, int high) {
    return top_bits(lane_between(lane(window, 0), low, high), lane_between(lane(window, 1), low, high),
                    lane_between(lane(window, 2), low, high), lane_between(lane(window, 3), low, high));
}

static inline uint64_t beyond_ascii(const uint8_t *window) {
    return top_bits(lane(window, 0), lane(window, 1), lane(window, 2), lane(window, 3));
}
#else
#define EACH_BYTE 0x0101010101010101u

static inline uint64_t top_bits(uint64_t word) { return (word >> 7 & EACH_BYTE) * 0x0102040810204080u >> 56; }

static inline uint64_t between(const uint8_t *window, int low, int high) {
    uint64_t bits = 0;
    for (int at = 0; at < WINDOW; at += 8) {
        uint64_t word = load_word(window + at), seven = word & 127 * EACH_BYTE;
        uint64_t reaches_low = seven + (uint64_t)(128 - low) * EACH_BYTE;
        uint64_t passes_high = seven + (uint64_t)(127 - high) * EACH_BYTE;
        bits |= top_bits(reaches_low & ~passes_high & ~word) << at;
    }
    return bits;
}

static inline uint64_t beyond_ascii(const uint8_t *window) {
    uint64_t bits = 0;
    for (int at = 0; at < WINDOW; at += 8) bits |= top_bits(load_word(window + at)) << at;
    return bits;
}
#endif

static inline bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* The character at *at, which moves past it. Malformed UTF-8 gives some code point, and never reads past `end`. */
static inline uint32_t next_character(const uint8_t **at, const uint8_t *end) {
    const uint8_t *p = *at;
    uint32_t first = *p;
    size_t size = first < 0xC0 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    if (size > (size_t)(end - p)) size = 1;
    *at += size;
    if (size == 1) return first;
    if (size == 2) return (first & 31) << 6 | (p[1] & 63u);
    if (size == 3) return (first & 15) << 12 | (p[1] & 63u) << 6 | (p[2] & 63u);
    uint32_t code = (first & 7) << 18 | (p[1] & 63u) << 12 | (p[2] & 63u) << 6 | (p[3] & 63u);
    return code <= 0x10FFFF ? code : 0xFFFD;
}

#endif
