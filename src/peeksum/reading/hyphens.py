"""Rejoining lines: whether a hyphen at the end of one is part of the word."""

import re
from collections.abc import Container, Sequence
from functools import cache, cached_property
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"[^\W\d_]+(?=-$)")
_TAIL = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"t?(?:ing|ed)|ly|[^aeiou]?(?:a?tions?|sions?|ments?|it(?:y|ies)|[ae]nces?|ous|ives?|ness|i?cal)")
# These decide for words that the document uses only once.
_COMPOUND_HEADS = frozenset(["self", "well", "long", "short", "high", "low", "large", "small", "cross", "half", "two"])
_COMPOUND_TAILS = frozenset(["based", "term", "scale", "related", "level", "specific", "driven", "wide", "year", "up"])
# These are words too, but inside a longer word they are seldom half of a compound.
_AFFIXES = re.compile(
    "sub|dis|mis|con|com|pro|bio|neo|out|over|under|inter|intra|hyper|hypo|super|meta|multi|micro|macro|mono|poly|para"
    "|auto|trans|able|ably|ally|less|like|ship|hood|ward|wise|ate[sd]?|ants?|ism|ists?|ton|son|man|ers"
)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


class Joiner:
    """Joins a document's lines. Its own words are the dictionary; for typeset lines, an English one comes second."""

    def __init__(self, lines: Sequence[str], typeset: bool = False) -> None:
        self._doubt = -0.1 if typeset else 0.6  # the evidence needed before any hyphen is taken out
        self._lines = lines
        self._typeset = typeset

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
        if len(line.rpartition(" ")[2] + following.partition(" ")[0]) > len(line) == self._width >= 60:
            return line, ""  # an address longer than a line
        if not line.endswith(("-", "—", "–")) or line[-2:-1] in ("", " ") or line.endswith(" --"):
            return line, " "
        if line[-1] == "—" and not following[:1].islower():
            return line, " "  # speech that breaks off
        if following.startswith(("and ", "or ", "and/or ")) and line[-2].isalnum() and line[-1] == "-":
            return line, " "  # "short- and long-term"
        halves = _halves(line, following)
        return (line[:-1] if halves and self._is_one_word(*halves) else line), ""

    def _is_one_word(self, head: str, tail: str) -> bool:
        return bool(_ENDING.fullmatch(tail)) or (self._hyphenates and self._evidence(head, tail) >= 0)

    def _evidence(self, head: str, tail: str) -> float:
        """Above zero for one word broken in two, below for a compound."""
        if f"{head}-{tail}" in self._words:
            return -1
        if head + tail in self._words or _ENDING.fullmatch(tail):
            return 1
        if head in _COMPOUND_HEADS or tail in _COMPOUND_TAILS:
            return -0.25
        if self._typeset and len(head) == 1 and head.isascii():
            return -0.1  # no typesetter breaks a word after its first letter
        if self._typeset and min(len(head), len(tail)) > 2 and self._is_english:
            if head + tail in _english():
                return 0.25
            if all(half in _english() and not _AFFIXES.fullmatch(half) for half in (head, tail)):
                return -0.1
        known = [len(half) > 2 and half in self._words for half in (head, tail)]
        return -0.5 if all(known) else 0 if any(known) else 0.25

    @cached_property
    def _breaks(self) -> dict[int, tuple[str, str]]:
        lines = self._lines
        return {index: pair for index in range(len(lines) - 1) if (pair := _halves(lines[index], lines[index + 1]))}

    @cached_property
    def _hyphenates(self) -> bool:
        """Typesetting breaks words anywhere; word processors and editors break only at hyphens already there."""
        return sum(self._evidence(*pair) for pair in self._breaks.values()) > self._doubt

    @cached_property
    def _is_english(self) -> bool:
        """In French, "main-tenant" is two English words."""
        return sum(word in _english() for word in self._words) * 2 > len(self._words)

    @cached_property
    def _width(self) -> int:
        return max(map(len, self._lines))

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


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary


def _halves(line: str, following: str) -> tuple[str, str] | None:
    if line.endswith("-") and (head := _HEAD.search(line[-40:])) and (tail := _TAIL.match(following)):
        return (head[0].lower(), tail[0].lower()) if tail[0].islower() else None
    return None
