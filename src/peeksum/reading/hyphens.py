"""Rejoining lines: whether a hyphen at the end of one is part of the word."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"[^\W\d_]+(?=-$)")
_TAIL = re.compile(r"[^\W\d_]+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


class Joiner:
    """Joins a document's lines, with the document's own words as the dictionary."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def join(self, lines: Sequence[str]) -> str:
        return "".join(self.pieces(lines))

    def pieces(self, lines: Sequence[str]) -> list[str]:
        """Each line as it stands in the paragraph, with the space after it if it needs one."""
        return [*("".join(self._glue(line, following)) for line, following in pairwise(lines)), lines[-1]]

    def _glue(self, line: str, following: str) -> tuple[str, str]:
        """`line` as it should stand before `following`, and what goes between them."""
        if line.endswith("\xad"):
            return line[:-1], ""
        if _UNSPACED.match(line[-1:]) and _UNSPACED.match(following):
            return line, ""
        if not line.endswith(("-", "—", "–")) or line[-2:-1] in ("", " ") or line.endswith(" --"):
            return line, " "
        if following.startswith(("and ", "or ", "and/or ")) and line[-2].isalnum() and line[-1] == "-":
            return line, " "  # "short- and long-term"
        halves = _halves(line, following)
        return (line[:-1] if halves and self._is_one_word(*halves) else line), ""

    def _is_one_word(self, head: str, tail: str) -> bool:
        known = self._evidence(head, tail)
        if known is not None:
            return known
        return self._hyphenates and not (head in self._words and tail in self._words and len(tail) > 3 < len(head))

    def _evidence(self, head: str, tail: str) -> bool | None:
        if f"{head}-{tail}" in self._words:
            return False
        return True if head + tail in self._words else None

    @cached_property
    def _breaks(self) -> dict[int, tuple[str, str]]:
        lines = self._lines
        return {index: pair for index in range(len(lines) - 1) if (pair := _halves(lines[index], lines[index + 1]))}

    @cached_property
    def _hyphenates(self) -> bool:
        """Typesetting breaks words anywhere; word processors and editors break only at hyphens already there."""
        votes = [self._evidence(*pair) for pair in self._breaks.values()]
        return votes.count(True) > votes.count(False)

    @cached_property
    def _words(self) -> set[str]:
        words: set[str] = set()
        for index, line in enumerate(self._lines):
            found = _WORD.findall(line.lower())
            words.update(found[index - 1 in self._breaks : len(found) - (index in self._breaks)])
        for compound in [word for word in words if "-" in word]:
            pieces = compound.split("-")
            words.update(pieces, map("{}-{}".format, pieces, pieces[1:]))
        return words


def _halves(line: str, following: str) -> tuple[str, str] | None:
    if line.endswith("-") and (head := _HEAD.search(line[-40:])) and (tail := _TAIL.match(following)):
        return (head[0].lower(), tail[0].lower()) if tail[0].islower() else None
    return None
