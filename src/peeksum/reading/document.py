"""A document as every later stage sees it: one text, and spans that say what each part of it is."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, list item, speaker's turn or heading: `Document.text[start:end]`.

    Only `prose` is summarized. An `aside` is text that stays in the document but out of summaries: a reference
    list, a contents page, a table row, code. In a turn, `start` lies after the "Speaker: " label.
    """

    start: int
    end: int
    kind: Literal["prose", "heading", "aside"] = "prose"
    speaker: str | None = None


@dataclass(frozen=True)
class Document:
    """Text to summarize. All offsets refer to `text`."""

    text: str
    blocks: tuple[Block, ...]
    id: str = "text"
    query: str | None = None
    pages: tuple[tuple[int, int], ...] = ()  # (offset where a page begins, its number from 1), ascending
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0  # spent reading
    has_prose: bool = True  # if not, the `prose` blocks are the opening rows of a table or list
    language: str | None = None  # the code that the user gave
    times: tuple[tuple[int, float], ...] = ()  # (offset where a cue begins, seconds into the recording)
    blanked: str | None = None  # `text` with spaces for the times or ">" that interrupt its sentences, if any do

    @property
    def wording(self) -> str:
        """The text to take sentences from. Its offsets are those of `text`."""
        return self.blanked or self.text

    def page_at(self, offset: int) -> int | None:
        """The page on which `offset` lies, if the document has pages."""
        index = bisect_right(self.pages, offset, key=lambda page: page[0])
        return self.pages[index - 1][1] if index else None

    def time_at(self, offset: int) -> float | None:
        """How many seconds into the recording the cue at `offset` begins, if the document is a timed transcript."""
        index = bisect_right(self.times, offset, key=lambda cue: cue[0])
        return self.times[index - 1][1] if index else None

    def speaker_at(self, offset: int) -> str | None:
        """Who says the words at `offset`, if they lie in a speaker's turn."""
        index = bisect_right(self.blocks, offset, key=lambda block: block.start)
        return self.blocks[index - 1].speaker if index and offset < self.blocks[index - 1].end else None

    def heading_at(self, offset: int) -> str | None:
        """The nearest heading at or before `offset`."""
        index = bisect_right(self._headings, offset, key=lambda block: block.start)
        if not index:
            return None
        heading = self._headings[index - 1]
        return " ".join(self.text[heading.start : heading.end].split())

    @cached_property
    def _headings(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "heading"]
