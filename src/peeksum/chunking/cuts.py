"""Where a text may be cut, best places first. A cut is the offset at which a chunk ends."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from peeksum.chunking.sentences import sentence_spans
from peeksum.reading.document import Document

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*")
_MARKDOWN_HEADING = re.compile(r"#{1,6}[ \t][^\n]*")
_MARKDOWN_LANDMARK = re.compile(r"\n(?:(```|~~~)|#{1,6}[ \t][^\n]*)")
_LINE_END = re.compile(r"[^\S\n]*+\n")
_LAST_ON_LINE = re.compile(r"\S(?=[^\S\n]*+\n)")
_WORD_END = re.compile(r"\S(?=\s)")
_CLAUSE_END = re.compile(r"[。！？，、；：](?![”’」』）])")
_INNER_STOP = re.compile(r"[a-z]{4}[.!?](?=\s+[A-Z])")
_NOT_SPACE = re.compile(r"\S")
# Enough text to either side of a full stop to tell whether it ends a sentence.
_CONTEXT = 80


class Cuts:
    """The structure of one text. Sentences and words are found only where they are asked for."""

    def __init__(self, source: str | Document) -> None:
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

    def structural(self, low: int, high: int) -> Iterator[list[int]]:
        """The cuts in `(low, high]` before headings, after paragraphs, after sentences, and at the ends of lines."""
        for cuts in self._kinds(low, high):
            # A heading belongs with the text under it.
            yield [cut for cut in cuts if low < cut <= high and cut not in self._after_heading]

    def words(self, low: int, high: int) -> list[int]:
        """The cuts in `(low, high]` after words, or else after the clauses of a script without spaces."""
        ends = [match.end() for match in _WORD_END.finditer(self.text, low, high + 1)]
        return ends or [match.end() for match in _CLAUSE_END.finditer(self.text, low, high)]

    def _kinds(self, low: int, high: int) -> Iterator[list[int]]:
        for cuts in (self._headings, self._paragraphs):
            yield cuts[bisect_right(cuts, low) : bisect_right(cuts, high)]
        index = bisect_left(self._paragraphs, low)
        first = max(low - _CONTEXT, self._paragraphs[index - 1] if index else 0)
        sentences = [end for _, end in sentence_spans(self.text, first, high + _CONTEXT)]
        # Many texts have a paragraph or a speaker's turn on each line, and no blank lines.
        yield [end for end in sentences if _LINE_END.match(self.text, end)]
        yield sentences
        # The sentences within a quotation.
        yield [match.end() for match in _INNER_STOP.finditer(self.text, low, high + _CONTEXT)]
        yield [match.end() for match in _LAST_ON_LINE.finditer(self.text, low, high + _CONTEXT)]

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
