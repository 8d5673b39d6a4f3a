"""Cutting a text into chunks that fit a token limit."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from peeksum.chunking.counter import TokenCounter
from peeksum.chunking.cuts import Cuts
from peeksum.errors import ConfigError

if TYPE_CHECKING:
    from peeksum.reading import Document

# Shares of the limit. A better kind of cut is not worth a small chunk, and a whole sentence not a tiny last one.
_SMALL, _TINY = 0.25, 0.1
# A probe looks this far back for the end of a word, since a counter has whole words in its cache.
_LONG_WORD = 40


@dataclass(frozen=True, slots=True)
class Chunk:
    """`text` is the source's `[start:end]`, and `tokens` is its count when encoded alone."""

    text: str
    start: int
    end: int
    tokens: int


def split(
    text: "str | Document", counter: TokenCounter | Callable[[str], int], max_tokens: int = 512, overlap: int = 0
) -> list[Chunk]:
    """Chunks of at most `max_tokens`, cut at headings, else paragraphs, else sentences, else words.

    Each chunk repeats up to `overlap` tokens of the one before. Only white space is left out.
    """
    check_limits(max_tokens, overlap)
    count = counter.count if isinstance(counter, TokenCounter) else counter
    return list(_Splitter(Cuts(text), count, max_tokens, overlap).chunks())


def check_limits(max_tokens: int, overlap: int) -> None:
    """Refuse limits under which `split` could not advance."""
    if max_tokens < 1:
        raise ConfigError(f"max_tokens: {max_tokens} leaves no room for text. Use 1 or more.")
    if not 0 <= overlap < max_tokens:
        raise ConfigError(f"overlap: {overlap} does not fit chunks of {max_tokens} tokens. Use 0 to {max_tokens - 1}.")


class _Splitter:
    """Every chunk is counted as it will be encoded, so nothing here assumes that counts add up, or even grow."""

    def __init__(self, cuts: Cuts, count: Callable[[str], int], limit: int, overlap: int) -> None:
        self.cuts, self.text, self.count, self.limit, self.overlap = cuts, cuts.text, count, limit, overlap
        self.last = cuts.trim(len(self.text))
        self.width = 4.0  # characters per token, as last seen

    def chunks(self) -> Iterator[Chunk]:
        chunk, fresh = None, self.cuts.skip(0)
        while fresh < self.last:
            chunk = next(filter(None, (self._chunk(start, fresh) for start in self._starts(chunk, fresh))), None)
            if chunk is None:
                raise ConfigError(
                    f"max_tokens: {self.limit} is too few for the character {self.text[fresh]!a} at offset {fresh}. "
                    f"Use {self._tokens(fresh, fresh + 1)} or more."
                )
            yield chunk
            fresh = self.cuts.skip(chunk.end)

    def _tokens(self, start: int, end: int) -> int:
        return self.count(self.text[start:end])

    def _chunk(self, start: int, fresh: int) -> Chunk | None:
        """The chunk that begins at `start` and takes in new text from `fresh` on, if one fits."""
        for end in self._ends(start, fresh, self._reach(start)):
            if end > fresh and (tokens := self._tokens(start, end)) <= self.limit:
                return Chunk(self.text[start:end], start, end, tokens)
        return None

    def _reach(self, start: int) -> int:
        """How far a chunk from `start` can go: interpolation, which falls back on doubling and halving."""
        low, low_tokens, high = start, 0, self.last + 1
        probes = 0
        guess = start + int(self.limit * self.width)
        while high - low > 1:
            probe = self._word_end_near(max(low + 1, min(guess, high - 1)), low, high)
            if probe is None:
                break
            tokens = self._tokens(start, probe)
            if tokens <= self.limit:
                low, low_tokens = probe, tokens
            else:
                high = probe
            probes += 1
            if probes < 5 and tokens:
                guess = probe + int((self.limit + 0.5 - tokens) * (probe - start) / tokens)
            else:
                guess = (low + high) // 2 if high <= self.last else 2 * low - start
        if low_tokens:
            self.width = (low - start) / low_tokens
        return low

    def _word_end_near(self, offset: int, low: int, high: int) -> int | None:
        """An end of a word near `offset` and within the bounds, or None if the bounds hold just one short word."""
        if offset == self.last:
            return offset
        space = self.text.rfind(" ", max(low + 1, offset - _LONG_WORD), offset + 1)
        if space < 0:
            space = self.text.find(" ", offset, min(high, offset + _LONG_WORD))
        if space >= 0:
            return space
        between_words = self.text[low] == " " and self.text[high : high + 1] == " "
        return None if between_words and high - low <= _LONG_WORD and "\n" not in self.text[low:high] else offset

    def _ends(self, start: int, fresh: int, reach: int) -> Iterator[int]:
        """Places to end a chunk, best first."""
        if reach == self.last:
            yield reach
        low = fresh + max(0, int((reach - fresh) * _SMALL))
        high = self._leaving(self.limit * _SMALL, low, reach)
        yield from self.cuts.structural(low, high)
        # A small chunk, here or at the end, is better than breaking a sentence that could stay whole.
        if (early := next(self.cuts.structural(fresh, low), None)) and self._fits_whole(early, self.cuts.structural):
            yield early
        if high < reach:
            yield from self.cuts.structural(high, self._leaving(self.limit * _TINY, high, reach))
        yield from reversed(self.cuts.words(low, high))
        yield from self.cuts.words(high, reach)
        if (words := self.cuts.words(fresh, low)) and self._fits_whole(words[-1], self.cuts.words):
            yield words[-1]
        if start < fresh and self._fits_whole(fresh, self.cuts.words):
            return  # a shorter overlap is better than a broken word
        ends = range(self.cuts.trim(high), fresh, -1)
        yield from filter(self._is_between_characters, ends)
        yield from (end for end in ends if not self.text[end - 1].isspace())
        yield fresh + 1

    def _leaving(self, tokens: float, low: int, high: int) -> int:
        """The latest cut up to `high` that leaves `tokens` for the last chunk, or `high` if none after `low` does."""

        def is_late(cut: int) -> bool:
            return self._tokens(self.cuts.skip(cut), self.last) < tokens

        if self.last - high > self.limit * self.width or not is_late(high):
            return high
        in_time = bisect_left(range(low + 1, high), True, key=is_late)
        return low + in_time if in_time else high

    def _fits_whole(self, cut: int, ends: Callable[[int, int], Iterable[int]]) -> bool:
        """Whether a chunk that began after `cut` would reach one of `ends`."""
        start = self.cuts.skip(cut)
        reach = self._reach(start)
        return reach == self.last or any(ends(start, reach))

    def _is_between_characters(self, end: int) -> bool:
        """Not inside a letter with its accents, or an emoji with its joiners."""
        before, after = self.text[end - 1], self.text[end : end + 1] or " "
        return not (before.isspace() or "\u200d" in (before, after) or unicodedata.category(after)[0] == "M")

    def _starts(self, previous: Chunk | None, fresh: int) -> Iterator[int]:
        """Places to begin a chunk, with less and less overlap."""
        overlap = self.overlap
        while previous and overlap:
            if (start := self._overlap_start(previous, overlap)) is None:
                break
            yield start
            overlap //= 2
        yield fresh

    def _overlap_start(self, chunk: Chunk, overlap: int) -> int | None:
        """Where the longest run of whole sentences, else of words, that ends `chunk` and fits `overlap` begins."""

        def fits(start: int) -> bool:
            return start < chunk.end and self._tokens(start, chunk.end) <= overlap

        earliest = chunk.start + 1 + bisect_left(range(chunk.start + 1, chunk.end), True, key=fits)
        # A whole word may be fewer tokens than its tail, and mislead the search by that much.
        low = max(chunk.start, self.cuts.trim(earliest) - _LONG_WORD)
        words = self.cuts.words(low, chunk.end - 1)
        is_unspaced = not self.text[chunk.end].isspace() or (not words and chunk.end - chunk.start > _LONG_WORD)
        cuts = chain(self.cuts.sentences(low, chunk.end - 1), words, [earliest] if is_unspaced else [])
        return next(filter(fits, map(self.cuts.skip, cuts)), None)
