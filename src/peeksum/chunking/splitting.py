"""Cutting a text into chunks that fit a token limit."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from peeksum.chunking.counter import TokenCounter
from peeksum.chunking.cuts import Cuts
from peeksum.errors import ConfigError
from peeksum.reading.document import Document

# A better kind of cut is not worth a chunk smaller than this share of the limit.
_SMALLEST = 0.25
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
    text: str | Document, counter: TokenCounter | Callable[[str], int], max_tokens: int = 512, overlap: int = 0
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
        self.smallest = int(limit * _SMALLEST)
        self.width = 4.0  # characters per token, as last seen

    def chunks(self) -> Iterator[Chunk]:
        start = fresh = self.cuts.skip(0)
        while fresh < self.last:
            chunk = self._chunk(start, fresh) or self._chunk(fresh, fresh)
            if chunk is None:
                raise ConfigError(
                    f"max_tokens: {self.limit} is too few for the character {self.text[fresh]!a} at offset {fresh}. "
                    f"Use {self._tokens(fresh, fresh + 1)} or more."
                )
            yield chunk
            fresh = self.cuts.skip(chunk.end)
            start = self._overlap_start(chunk, fresh) if self.overlap and fresh < self.last else fresh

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
        low = fresh + int((reach - fresh) * _SMALLEST)
        high = self._leave_enough(low, reach)
        for cuts in self.cuts.structural(low, high):
            yield from reversed(cuts)
        # A short chunk is better than a broken sentence, if the sentence then fits.
        for cuts in self.cuts.structural(fresh, low):
            if cuts and self._ends_whole(self.cuts.skip(cuts[-1])):
                yield cuts[-1]
        yield from reversed(self.cuts.words(low, high))
        if (words := self.cuts.words(fresh, low)) and self._word_fits(self.cuts.skip(words[-1])):
            yield words[-1]
        ends = range(self.cuts.trim(high), fresh, -1)
        yield from (end for end in ends if self._is_between_characters(end))
        yield from (end for end in ends if not self.text[end - 1].isspace())
        yield fresh + 1

    def _leave_enough(self, low: int, reach: int) -> int:
        """The latest cut up to `reach` that does not leave a tiny last chunk."""
        if self.last - reach > reach - low or self._tokens(self.cuts.skip(reach), self.last) >= self.smallest:
            return reach
        too_late = bisect_left(
            range(low, reach), True, key=lambda cut: self._tokens(self.cuts.skip(cut), self.last) < self.smallest
        )
        return low + too_late - 1 if too_late > 1 else reach

    def _ends_whole(self, start: int) -> bool:
        reach = self._reach(start)
        return reach == self.last or any(self.cuts.structural(start, reach))

    def _word_fits(self, start: int) -> bool:
        reach = self._reach(start)
        return reach == self.last or bool(self.cuts.words(start, reach))

    def _is_between_characters(self, end: int) -> bool:
        """Not inside a letter with its accents, or an emoji with its joiners."""
        before, after = self.text[end - 1], self.text[end : end + 1] or " "
        return not (before.isspace() or "\u200d" in (before, after) or unicodedata.category(after)[0] == "M")

    def _overlap_start(self, chunk: Chunk, fresh: int) -> int:
        """Where the longest run of whole sentences, else of words, that ends `chunk` and fits the overlap begins."""
        offsets = range(chunk.start + 1, chunk.end)
        earliest = offsets.start + bisect_left(offsets, True, key=lambda at: self._tokens(at, chunk.end) <= self.overlap)
        low = max(chunk.start, self.cuts.trim(earliest) - 1)
        cuts = sorted(cut for kind in self.cuts.structural(low, chunk.end - 1) for cut in kind)
        words = self.cuts.words(low, chunk.end - 1)
        unspaced = [] if self.text[chunk.end].isspace() else [earliest]
        for cut in (*cuts, *words, *unspaced):
            start = self.cuts.skip(cut)
            if start < chunk.end and self._tokens(start, chunk.end) <= self.overlap:
                return start
        return fresh
