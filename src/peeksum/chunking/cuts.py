"""Where a text may be cut, best places first. A cut is the offset at which a chunk ends."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from heapq import merge
from typing import TYPE_CHECKING

from peeksum.language.sentences import sentence_spans

if TYPE_CHECKING:
    from peeksum.reading import Document

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*")
_MARKDOWN_HEADING = re.compile(r"#{1,6}[ \t][^\n]*")
_MARKDOWN_LANDMARK = re.compile(r"\n(?:(```|~~~)|#{1,6}[ \t][^\n]*)")
_LINE_END = re.compile(r"[^\S\n]*+\n")
_LAST_ON_LINE = re.compile(r"\S(?=[^\S\n]*+\n)")
_WORD_END = re.compile(r"\S(?=\s)")
_CLAUSE_END = re.compile(r"[。！？，、；：](?![”’」』）])")
_STOP_IN_QUOTATION = re.compile(r"[a-z]{4}[.!?](?=\s+[A-Z])")
_NOT_SPACE = re.compile(r"\S")
# Where a sentence may end. Only the few that are wanted as cuts are put to the segmenter, each with its context.
_STOP = re.compile(
    r"[.!?…。！？।॥؟۔።](?:(?<=[.!?…])[^\s.!?…]{0,12}+(?: ?\[[\d,–-]{1,20}\])?(?=\s)|(?<![.!?…])[”’」』）》]*+)"
)
_BEFORE_STOP, _AFTER_STOP = 160, 60
_MARGIN = 16


class Cuts:
    """The structure of one text. Sentences and words are found only where they are asked for."""

    def __init__(self, source: "str | Document") -> None:
        if isinstance(source, str):
            self.text = text = source
            headings = list(_markdown_headings(text))
            paragraphs = [match.start() for match in _BLANK_LINE.finditer(text)]
        else:
            self.text = text = source.text
            headings = [(block.start, block.end) for block in source.blocks if block.kind == "heading"]
            paragraphs = [block.end for block in source.blocks]
        self._headings = [self.trim(self._line_start(start)) for start, _ in headings]
        self._paragraphs = [self.trim(cut) for cut in paragraphs]
        self._after_heading = {self.trim(end) for _, end in headings}

    def trim(self, offset: int) -> int:
        """`offset`, moved back over white space."""
        while offset and self.text[offset - 1].isspace():
            offset -= 1
        return offset

    def skip(self, offset: int) -> int:
        """`offset`, moved forward over white space."""
        match = _NOT_SPACE.search(self.text, offset)
        return match.start() if match else len(self.text)

    def structural(self, low: int, high: int) -> Iterator[int]:
        """The cuts in `(low, high]` that are better than a word's end: best kind first, and then latest first."""
        # A heading belongs with the text under it.
        return (cut for cut in self._by_kind(low, high) if cut not in self._after_heading)

    def sentences(self, low: int, high: int) -> Iterator[int]:
        """The cuts in `(low, high]` after sentences and paragraphs, in order."""
        return merge(self._sentence_ends(self._find(_STOP, low, high)), _within(self._paragraphs, low, high))

    def words(self, low: int, high: int) -> list[int]:
        """The cuts in `(low, high]` after words, or else after the clauses of a script without spaces."""
        return self._find(_WORD_END, low, high) or self._find(_CLAUSE_END, low, high)

    def _by_kind(self, low: int, high: int) -> Iterator[int]:
        yield from reversed(_within(self._headings, low, high))
        yield from reversed(_within(self._paragraphs, low, high))
        stops = self._find(_STOP, low, high)[::-1]
        # Many texts have a paragraph or a speaker's turn on each line, and no blank lines.
        yield from self._sentence_ends([stop for stop in stops if _LINE_END.match(self.text, stop)])
        yield from self._sentence_ends(stops)
        yield from reversed(self._find(_STOP_IN_QUOTATION, low, high))
        yield from reversed(self._find(_LAST_ON_LINE, low, high))

    def _find(self, pattern: re.Pattern[str], low: int, high: int) -> list[int]:
        matches = pattern.finditer(self.text, max(0, low - _MARGIN), high + _MARGIN)
        return [end for end in map(re.Match.end, matches) if low < end <= high]

    def _sentence_ends(self, stops: list[int]) -> Iterator[int]:
        """Those of `stops` that end a sentence. The first is usually enough; after a few, the rest go together."""
        for group in filter(None, (stops[:1], stops[1:4], stops[4:])):
            index = bisect_left(self._paragraphs, min(group))
            first = max(min(group) - _BEFORE_STOP, self._paragraphs[index - 1] if index else 0)
            ends = {end for _, end in sentence_spans(self.text, first, self.skip(max(group)) + _AFTER_STOP)}
            yield from (stop for stop in group if stop in ends)

    def _line_start(self, offset: int) -> int:
        """A heading's block may begin after its marker."""
        while offset and self.text[offset - 1] in "# \t":
            offset -= 1
        return offset


def _markdown_headings(text: str) -> Iterator[tuple[int, int]]:
    if match := _MARKDOWN_HEADING.match(text):
        yield match.span()
    fence = text[:3] if text.startswith(("```", "~~~")) else None
    for match in _MARKDOWN_LANDMARK.finditer(text):
        if match[1] and fence in (None, match[1]):
            fence = None if fence else match[1]
        elif not fence:
            yield match.start() + 1, match.end()


def _within(cuts: list[int], low: int, high: int) -> list[int]:
    return cuts[bisect_right(cuts, low) : bisect_right(cuts, high)]
